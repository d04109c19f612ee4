# Walking, digging, carrying and making.
died = 我死了。

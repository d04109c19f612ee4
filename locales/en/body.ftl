# Walking, digging, carrying and making.
died = I died.
    .hint = My things lie at the saved place "last death".

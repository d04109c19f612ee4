# Walking, digging, carrying and making.
died = 我死了。
moved-to-another-world = 我被传送到了另一个世界。
no-such-name = 游戏里没有叫“{ $name }”的东西。

# Going places
arrived = 我到了 { $at }。
arrived-at-place = 我到{ $place }了，在 { $at }。
arrived-at-block = 我到{ NAME($block) }旁边了，在 { $at }。
arrived-with = 我到 { $other } 身边了，在 { $at }。
got-as-far-as = 我走到了 { $at }。
the-mob = { NAME($mob) }
place-in-another-dimension = { $place }在{ NAME($dimension) }，我不在那里。
no-such-place-either = 也没有叫这个名字的地点、生物或方块。
none-in-sight = { $range } 格之内我没看到{ NAME($kind) }。
staying = 我就待在 { $at }。
came-up = 我到地面上了，在 { $at }。
no-sky-here = 这里上不到地面。

# Players
that-is-me = { $player } 就是我。请说别的玩家。
no-such-player = 没有叫 { $player } 的玩家在线。
player-out-of-sight = 我看不到 { $player }，离得太远了。请告诉我坐标。
looking-for-player = 正在找 { $player }
following = 我跟着 { $player }。
guarding = 我来保护 { $player }。
no-way-to-player = 我找不到去 { $player } 那里的路。
waiting-for-player = 我看不到 { $player }，就在这里等着。
kept-the-gift = 我看不到对方了，东西还在我这里。

# Fights
fighting = 正在和{ NAME($target) }战斗
killed = 我杀死了{ $target }。
saw-it-die = { $target }死了，但不是我杀的。
lost-the-target = { $target }还没死，我就跟丢了。
nothing-to-attack = { $range } 格之内没有活着的{ NAME($mob) }，所以我没有动手。

# After a death
never-died = 我没有死过，没丢东西。
died-in-another-dimension = 我死在{ NAME($dimension) }，现在不在那里。
nothing-to-recover = 我去了死亡的地方 { $at }，那里已经没有我的东西了。
recovered = 我捡回了 { $items }。

# Reflexes
reflex-on = 已开启本能：{ $reflex }。
reflex-off = 已关闭本能：{ $reflex }。重启后恢复。
reflex-name =
    { $reflex ->
        [eat] 吃东西
        [defend] 还击
        [flee] 逃跑
        [escape] 脱离熔岩和水
        [armour] 穿盔甲
        [pick_up] 捡东西
       *[look] 看向说话的人
    }
amount = { $count } 个{ NAME($item) }

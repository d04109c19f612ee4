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

# Digging, placing, carrying and making
not-in-the-game = { $name } 不在游戏里。原因请看面板。
gave-up-fleeing = 我被 { $at } 的{ NAME($mob) }赶跑了 { $times } 次，只好放弃。请解决它，或让我去别处。
need-a-tool = 我需要{ NAME($needed) }或更好的工具，否则{ NAME($block) }不会掉落任何东西。
sparing-a-tool = 我的{ NAME($item) }快坏了，所以不再用它。
get-it-first = 给我一个，或者让我去弄一个。
dig-refused = 服务器不让我挖 { $at } 的{ NAME($block) }。那里可能受保护。
block-problem = { $at } 的{ NAME($block) }{ $problem }。
block-changed = 在我挖掉之前变成了{ NAME($block) }
block-out-of-reach = 我够不着
block-holds-back = 挡着沙子、沙砾或熔岩，挖掉会砸到我
block-unbreakable = 无法破坏
beyond-sight = { $at } 在我的视野之外。
equip-refused = 服务器不让我把{ NAME($item) }装备在那里。
no-room-to-spare = 我的{ NAME($item) }快坏了，背包里又没有地方收起来。
stays-on = { NAME($item) }脱不下来：背包满了，或者它被诅咒了。
have-none = 我没有{ NAME($item) }。
have-too-few = 需要 { $count } 个{ NAME($item) }，我只有 { $have } 个。
creative-not-taken = 我没能在创造模式下拿到 { $count } 个{ NAME($item) }：{ $cause }。
cause-full = 背包满了
cause-refused = 服务器不允许
that-hand-is-empty = 那只手是空的。
no-answer-to-use = 我使用{ NAME($item) }时服务器没有回应。
meal-refused = 服务器不让我吃{ NAME($item) }。
dropped-too-few = { $count } 个{ NAME($item) }，服务器只让我丢出了 { $thrown } 个。
wrong-game-mode = { NAME($mode) }模式下我做不了这件事。管理员可以输入 /gamemode survival { $name }。
not-unasked = 没人吩咐，我不会{ $act }：那可能是别人的。
act-give = 把 { $items }给 { $player }
act-drop = 丢掉 { $items }
act-leave = 把 { $items }留在 { $at }
act-build-with = 用 { $count } 个{ NAME($item) }建造
act-break = 挖掉 { $at } 的{ NAME($block) }
act-break-all = 挖掉 { $from } 和 { $to } 之间的 { $blocks }
no-face-in-reach = { $at } 没有我够得着、可以贴着放的面。
act-place = 在 { $at } 放置{ NAME($block) }
left-hand-unplaced = { NAME($item) }还没放下就不在我手里了。
place-refused = 服务器不让我在 { $at } 放{ NAME($block) }。那里可能受保护，或者有人站着。
act-use-on-block = 对 { $at } 的{ NAME($block) }使用{ NAME($item) }
block-gone = { $at } 的{ NAME($block) }不见了。
not-alive = { NAME($kind) }不是活物，我不会攻击它。
act-attack-player = 攻击 { $player }
act-attack-pet = 攻击宠物{ NAME($mob) }
act-attack-mob = 攻击{ NAME($mob) }
did-not-open = { $at } 的{ NAME($block) }打不开。可能被挡住了，或者受保护。
station-in-use = { $at } 的{ NAME($block) }里有别人的东西，所以我没动它。
window-was-closed = 我正用着，界面就关闭了。
could-not-climb = 我在 { $at } 爬不上去。
no-item-places = 没有物品能放出{ NAME($block) }。
cell-is-taken = { $at } 已经有{ NAME($block) }了。
cell-has-no-support = { $at } 周围没有可以贴着放的方块。
recipe-refused = 按配方摆好后服务器没有给出{ NAME($item) }。它的配方可能不同。
no-room-for-item = 背包放不下{ NAME($item) }了。请让我丢掉或存放一些东西。
survived-blows = { NAME($mob) }挨了六十下还活着，可能受到了保护。
collected-some = { $count } 个{ NAME($item) }，我收集到了 { $gained } 个。
collecting = 已收集 { $gained }/{ $count } 个{ NAME($item) }
fruitless-digging = 连着挖了一百个方块，什么也没得到。
inventory-is-full = 背包满了。请让我丢掉或存放一些东西。
those-are-spared = { $at } 的那些像是建筑、受保护，或者够不着。
explored-in-vain = 我找了一圈，没有更多天然的{ NAME($block) }了。
exploring = 正在寻找{ NAME($kind) }
hunting = 已猎到 { $gained }/{ $count } 个{ NAME($item) }
no-more-prey = 找不到更多野生的{ NAME($mob) }了，{ $count } 个{ NAME($item) }只得到 { $gained } 个。
returning = 正在返回 { $at }
kept-out-of-spawn = { $at } 周围有出生点保护，所以我避开了。
kept-out-of-claim = { $at } 周围是领地或受到保护，所以我避开了。
obtained-some = { $count } 个{ NAME($item) }，我现在有 { $have } 个。
done-so-far = 已完成：{ $steps }。
on-the-way-back = 但在回来的路上：{ $problem }
gave-up-after-steps = 做了 { $steps } 步还没成，我放弃了。
in-bed = 我躺下了。其他玩家也睡了，天就会亮。
woken = 天还没亮我就被弄醒了。
slept = 我一觉睡到了天亮。
beds-explode = 床在这个维度会爆炸，我不会用。
it-is-day = 现在是白天。只有夜里和雷雨天才能睡觉。
no-free-bed = { $range } 格之内没有空床。
why-no-sleep = 可能是白天，或者附近有怪物。
could-not-sleep = 我没能在 { $at } 的床上睡下。
need-fuel = 烧 { $count } 个{ NAME($item) }需要燃料：{ $coal } 个煤炭或 { $planks } 个木板。
need-a-station = 我需要 { $range } 格之内或背包里有{ NAME($block) }。
no-room-for-station = 这里没有地方放{ NAME($block) }。
nothing-to-dig = { $at } 只有{ NAME($block) }，没什么可挖的。
broke-without-tool = 我挖掉了 { $at } 的{ NAME($block) }。没有{ NAME($needed) }，它不会掉落东西。
broke-for-nothing = 我挖掉了 { $at } 的{ NAME($block) }，什么也没捡到。
broke = 我挖掉了 { $at } 的{ NAME($block) }，捡到 { $count } 个{ NAME($item) }。
already-there = { $at } 已经是{ NAME($block) }了。
placed-one = 我在 { $at } 放了{ NAME($block) }。
nothing-to-use = { $at } 只有{ NAME($block) }，没什么可用的。
used-in-vain = 我用了 { $at } 的{ NAME($block) }，没看到任何变化。
used-block = 我用了 { $at } 的{ NAME($block) }。
holding = 我拿着{ NAME($item) }。
wearing = 我穿上了{ NAME($item) }。
not-wearing = 我没有穿{ NAME($item) }。
wearing-nothing = 我什么都没穿。
took-off = 我脱下了{ NAME($items) }。
no-safe-food = 我没有能放心吃的食物。
not-food = { NAME($item) }不能吃。
too-full = 我很饱，吃不下。
ate = 我吃了{ NAME($item) }。饱食度 { $food }/20。
gave = 我把 { $items }给了 { $player }。
gift-not-taken = 我把 { $items }丢在了 { $player } 脚下，看到捡起了 { $taken } 个。其余的还在地上。
dropped = 我丢掉了 { $count } 个{ NAME($item) }。
took-in-creative = 我从创造模式物品栏拿了 { $count } 个{ NAME($item) }。
not-natural = { NAME($block) }不是天然方块。
collected = 我收集了 { $count } 个{ NAME($item) }。
broke-blocks = 我挖掉了 { $count } 个{ NAME($block) }。
made-some = { $count } 个{ NAME($item) }，我做出了 { $made } 个。
crafted = 我合成了 { $count } 个{ NAME($item) }。
not-for-a-furnace = 熔炉既不能烧{ NAME($item) }，也烧不出它。
smelted-before = 在那之前我烧好了 { $count } 个。
smelted = 我把 { $count } 个{ NAME($input) }烧成了{ NAME($output) }。
have-already = 我已经有 { $count } 个{ NAME($item) }了。
obtained = 做了 { $steps } 步，我现在有 { $count } 个{ NAME($item) }了。
out-of-range = 数值必须在 { $least } 到 { $most } 之间，不能是 { $value }。
outside-the-world = 那里在世界之外：横纵坐标最大三千万，高度最大 4096。
no-safe-path = 没有安全的路。
no-path-found = 我没找到路。
stuck = 我卡住了。
stopped-short = 我停在了 { $at }。
stopped-short-of = 我停在了 { $at }，离 { $goal } 还有 { $gap } 格。
digs-only-wild-ground = 我只在远离建筑的天然地面上挖路搭路：请清出一条路，或换个地方。
walk-breaks-nothing = 这段路我不会破坏任何东西：请清出一条路，或换个地方。
lost-sight = 我跟丢了。
walking-to = 正在走向 { $goal }
walked = 正在走向 { $goal }：{ $covered }/{ $total } 格

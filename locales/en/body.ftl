# Walking, digging, carrying and making.
died = I died.
    .hint = My things lie at the saved place "last death".
moved-to-another-world = I was moved to another world.
    .hint = Look around, and start again.
no-such-name = There is no { $kind } named "{ $name }".

# Going places
arrived = I am at { $at }.
arrived-at-place = I am at { $place }, at { $at }.
arrived-at-block = I am by the { NAME($block) }, at { $at }.
arrived-with = I am with { $other } at { $at }.
got-as-far-as = I got as far as { $at }.
the-mob = the { NAME($mob) }
place-in-another-dimension = { $place } is in { NAME($dimension) }, and I am not.
no-such-place-either = No saved place, mob or block has that name either.
    .hint = For coordinates, use move_to.
none-in-sight = I see no { NAME($kind) } within { $range } blocks.
staying = I am staying at { $at }.
came-up = I am under the open sky, at { $at }.
no-sky-here = There is no sky to come up to here.

# Players
that-is-me = { $player } is me. Name another player.
no-such-player = No player named { $player } is online.
player-out-of-sight = I cannot see { $player }, who is too far away. Tell me the x and z.
    .model = I cannot see { $player }, who is too far away. Ask for coordinates, and use move_to.
looking-for-player = Looking for { $player }
following = I am following { $player }.
guarding = I am guarding { $player }.
no-way-to-player = I cannot find a way to { $player }.
waiting-for-player = I cannot see { $player }. I will wait here.
kept-the-gift = I lost sight of them, and kept the items.

# Fights
fighting = Fighting { $target }
killed = I killed { $target }.
saw-it-die = I saw { $target } die, but not by my blow.
lost-the-target = I lost sight of { $target } before it died.
nothing-to-attack = I see no living { NAME($mob) } within { $range } blocks, so I attacked nothing.

# After a death
never-died = I have not died, so I have lost nothing.
died-in-another-dimension = I died in { NAME($dimension) }, and I am not there now.
nothing-to-recover = I went to { $at }, where I died, and nothing of mine is left there.
recovered = I picked up { $items }.

# Reflexes
reflex-on = My reflex of { $reflex } is on.
reflex-off = My reflex of { $reflex } is off, until I restart.
reflex-name =
    { $reflex ->
        [eat] eating
        [defend] fighting back
        [flee] fleeing
        [escape] escaping lava and water
        [armour] wearing armour
        [pick_up] picking things up
       *[look] looking at who speaks
    }
amount = { $count } { NAME($item) }

# Digging, placing, carrying and making
not-in-the-game = { $name } is not in the game. { $reason }
gave-up-fleeing = I gave up, after running { $times } times from the { NAME($mob) } at { $at }. Deal with it, or send me elsewhere.
need-a-tool = I need a { NAME($needed) } or better: { NAME($block) } drops nothing without one.
sparing-a-tool = My { NAME($item) } is about to break, so I spare it.
    .hint = Obtain another.
get-it-first = Give me one, or have me get one.
    .model = Obtain it first.
dig-refused = The server did not let me break the { NAME($block) } at { $at }. It may be protected.
block-problem = The { NAME($block) } at { $at } { $problem }.
block-changed = became { NAME($block) } before I broke it
block-out-of-reach = is out of my reach
block-holds-back = holds back sand, gravel or lava that would fall on me
block-unbreakable = cannot be broken
beyond-sight = { $at } is beyond what I can see.
    .hint = Move closer first.
equip-refused = The server did not let me equip the { NAME($item) } there.
no-room-to-spare = My { NAME($item) } is about to break, and I have no room to put it away.
stays-on = The { NAME($item) } stays on: my pockets are full, or it is cursed.
have-none = I have no { NAME($item) }.
    .hint = Use obtain to get more.
have-too-few = I have { $have } of { $count } { NAME($item) }.
    .hint = Use obtain to get more.
creative-not-taken = I could not take { $count } { NAME($item) } in creative mode: { $cause }.
cause-full = my inventory is full
cause-refused = the server did not allow it
that-hand-is-empty = That hand is empty.
    .hint = Equip something first.
no-answer-to-use = The server did not answer when I used the { NAME($item) }.
meal-refused = The server did not let me eat the { NAME($item) }.
dropped-too-few = The server let me drop only { $thrown } of { $count } { NAME($item) }.
wrong-game-mode = I cannot { $act } in { $mode } mode. An operator can type /gamemode survival { $name }.
not-unasked = I will not { $act } unasked: it may be someone's.
act-give = give { $player } { $items }
act-drop = drop { $items }
act-leave = leave { $items } at { $at }
act-build-with = build with { $count } { NAME($item) }
act-break = break the { NAME($block) } at { $at }
act-break-all = break { $blocks } between { $from } and { $to }
no-face-in-reach = I cannot reach a face to place against at { $at }.
act-place = place { NAME($block) } at { $at }
left-hand-unplaced = The { NAME($item) } left my hand before I placed it.
place-refused = The server refused the { NAME($block) } at { $at }. The place may be protected, or someone may be standing there.
act-use-on-block = use { NAME($item) } on the { NAME($block) } at { $at }
block-gone = The { NAME($block) } at { $at } is gone.
not-alive = A { NAME($kind) } is not alive, so I will not attack it.
act-attack-player = attack { $player }
act-attack-pet = attack the pet { NAME($mob) }
act-attack-mob = attack the { NAME($mob) }
did-not-open = The { NAME($block) } at { $at } did not open. It may be blocked or protected.
station-in-use = The { NAME($block) } at { $at } holds someone's things, so I left it alone.
    .hint = Obtain another { $block }.
window-was-closed = The window closed while I was using it.
could-not-climb = I could not climb at { $at }.
no-item-places = No item places { NAME($block) }.
cell-is-taken = There is { NAME($block) } at { $at }.
    .hint = Use dig_block to clear it.
cell-has-no-support = A block at { $at } would have nothing to be placed against.
recipe-refused = The server offered no { NAME($item) } for its recipe. Its recipes may differ.
no-room-for-item = I have no room for the { NAME($item) }. Drop or store something.
survived-blows = The { NAME($mob) } survived sixty blows. It may be protected.
collected-some = I collected { $gained } of { $count } { NAME($item) }.
collecting = Collected { $gained } of { $count } { NAME($item) }
fruitless-digging = A hundred blocks in a row gave me nothing.
inventory-is-full = My inventory is full. Drop or store something.
those-are-spared = Those at { $at } look built, protected or out of reach.
    .model = Those at { $at } look built, protected or out of reach; dig_block breaks one.
explored-in-vain = I explored, and found no more natural { NAME($block) }.
exploring = Exploring for { NAME($kind) }
hunting = Hunted { $gained } of { $count } { NAME($item) }
no-more-prey = I found no more wild { NAME($mob) } to hunt, and got { $gained } of { $count } { NAME($item) }.
returning = Returning to { $at }
kept-out-of-spawn = Spawn protection covers the land around { $at }, so I kept out of it.
kept-out-of-claim = A claim or other protection covers the land around { $at }, so I kept out of it.
obtained-some = I have { $have } of { $count } { NAME($item) }.
done-so-far = Done so far: { $steps }.
on-the-way-back = But on the way back: { $problem }
gave-up-after-steps = I gave up after { $steps } steps.
in-bed = I am in bed. The night passes once the other players sleep too.
woken = I was woken before morning.
slept = I slept until morning.
beds-explode = A bed explodes in this dimension, so I will not use one.
it-is-day = It is day. Beds work at night and in thunderstorms.
no-free-bed = There is no free bed within { $range } blocks.
    .hint = Obtain and place one.
why-no-sleep = It may be day, or monsters may be near.
could-not-sleep = I could not sleep in the bed at { $at }.
need-fuel = I need fuel for { $count } { NAME($item) }: { $coal } coal or { $planks } planks.
need-a-station = I need a { NAME($block) } within { $range } blocks or in my inventory.
    .hint = Obtain one first.
no-room-for-station = There is no room here for a { NAME($block) }.
nothing-to-dig = There is only { NAME($block) } at { $at }, and nothing to dig.
broke-without-tool = I broke the { NAME($block) } at { $at }. It drops nothing without a { NAME($needed) }.
broke-for-nothing = I broke the { NAME($block) } at { $at }, and picked up nothing.
broke = I broke the { NAME($block) } at { $at }, and picked up { $count } { NAME($item) }.
already-there = There is already { NAME($block) } at { $at }.
placed-one = I placed { NAME($block) } at { $at }.
nothing-to-use = There is only { NAME($block) } at { $at }, and nothing to use.
used-in-vain = I used the { NAME($block) } at { $at }, and saw nothing change.
used-block = I used the { NAME($block) } at { $at }.
    .hint = It is now { $now }{ $state }.
holding = I am holding the { NAME($item) }.
wearing = I am wearing the { NAME($item) }.
not-wearing = I am not wearing any { NAME($item) }.
wearing-nothing = I am not wearing anything.
took-off = I took off the { NAME($items) }.
no-safe-food = I have no safe food.
    .hint = Use obtain to get some.
not-food = { NAME($item) } is not food.
too-full = I am full, and cannot eat.
ate = I ate the { NAME($item) }. My food is { $food } of 20.
gave = I gave { $player } { $items }.
gift-not-taken = I threw { $items } at { $player }'s feet, and saw { $taken } picked up. The rest lies there.
dropped = I dropped { $count } { NAME($item) }.
took-in-creative = I took { $count } { NAME($item) } from the creative inventory.
not-natural = { NAME($block) } is not a natural block.
    .hint = Use obtain to make it, or dig_block to break one.
collected = I collected { $count } { NAME($item) }.
broke-blocks = I broke { $count } { NAME($block) }.
made-some = I made { $made } of { $count } { NAME($item) }.
crafted = I crafted { $count } { NAME($item) }.
not-for-a-furnace = A furnace neither takes nor makes { NAME($item) }.
smelted-before = Before that I smelted { $count }.
smelted = I smelted { $count } { NAME($input) } into { NAME($output) }.
have-already = I have { $count } { NAME($item) } already.
obtained = I have { $count } { NAME($item) } now, after { $steps } steps.
out-of-range = That number must be from { $least } to { $most }, not { $value }.
    .model = { $name } must be from { $least } to { $most }, not { $value }.
outside-the-world = That is outside the world: x and z end at 30,000,000, and y (the height) at 4,096.
no-safe-path = There is no safe path.
no-path-found = I found no path.
stuck = I am stuck.
stopped-short = I stopped at { $at }.
stopped-short-of = I stopped at { $at }, { $gap } blocks from { $goal }.
digs-only-wild-ground = I dig and build only in natural ground, away from buildings: clear a way, or choose another spot.
walk-breaks-nothing = This walk breaks nothing: clear a way, or choose another spot.
lost-sight = I lost sight of it.
walking-to = Walking to { $goal }
walked = Walking to { $goal }: { $covered } of { $total } blocks

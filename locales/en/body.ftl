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

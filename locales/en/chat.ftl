# What the bot says in chat by itself.
verbatim = { $text }
sentence = { $text }.
amount = { $count } { NAME($item) }
more-kinds = { $count } more kinds of thing
could-not = I could not do that. My dashboard says why.
help = Orders: come, follow me, guard me, stay here, stop, status, jobs, pause, resume, inventory, break that, put it there, what is this, collect 5 oak logs, get me an iron pickaxe, craft 4 torches, kill the zombie, farm, build a house, undo, sleep, remember ..., recall ..., call this place home, go home, protect home within 16, trust NAME. Start with "then" to queue an order, or with "at dusk" for a standing one.
no-model = I have no model, so I only take built-in orders. Say "help" to hear them.
too-many-orders = I have too many orders at once. Try again in a moment.
stopped = Stopped.
coming-to-help = I am coming!
carrying-nothing = I carry nothing.
will-remember = I will remember that.
recalled-nothing = I remember nothing about that.
died-and-lost = I died at { $at }, and lost { $items }. Say "get your things back" within five minutes.

# Status
offline = I am offline.
status = At { $at }. Health { $health }/20, food { $food }/20.
status-doing = I am { $doing }, for { $by }.
status-thinking = I am thinking.
status-idle = I am free.
status-waiting = Jobs that wait: { $count }. Say "jobs" to hear them.

# Jobs
now-doing = I am { $doing }.
still-doing = I am still { $doing }.
job-done = I have finished { $doing }.
job-failed = I could not finish { $doing }. My dashboard says why.
queued = Next: { $doing }.
paused = I have paused { $doing }. Say "resume" to have me carry on.
set-aside = I have set aside { $doing }. Say "resume" to have me carry on.
resumed = I will carry on { $doing }.
cancelled = I have cancelled { $doing }.
all-cancelled = I have cancelled every job.
no-jobs = I have no jobs.
no-such-job = I have no job with that number. Say "jobs" to hear them.
nothing-to-pause = I have no job to pause.
nothing-to-resume = I have no job to resume.
listed-running = { $number }. { $doing } (now)
listed-queued = { $number }. { $doing } (waiting)
listed-paused = { $number }. { $doing } (paused)
restarted-and-carrying-on = I restarted, and will carry on { $doing }.
restarted-and-waiting = Before I restarted I was { $doing }. Say "resume" to have me carry on.

# Pointing
cannot-see-you-point = I cannot see you, so I cannot tell where you mean. Come closer, or give me the position.
not-looking-at-a-block = You were not looking at a block. Look right at it, and say that again.
nothing-to-place = I hold no block. Name one, as in "put a torch there".
that-is-a-block = That is { NAME($block) }, at { $at }.
that-is-a-mob = That creature or thing is: { NAME($mob) }.
that-is-a-player = That is { $player }.
that-is-the-bot = That is me.
that-is-nothing = You are looking at nothing near.
you-hold = In your hand: { NAME($item) }.

# Questions
may-i = May I { $act }?
it-is-for = It is for { $player }.
say-yes-or-no = Say yes or no.
question-changed = The question has changed.
question-too-long = I have a question that is too long for chat. See the dashboard.
which-of-us = More than one of us has asked. Name the one you mean: "{ $name }, yes".
tell-someone = tell { $listener } "{ $message }"
everyone = everyone

# Owners, friends and names
only-owners-trust = Only an owner can choose my friends. Ask one to say it.
trusted = { $player } can give me orders now.
trusted-after-code = { $player } can give me orders once they whisper the code that my terminal and dashboard show.
distrusted = { $player } is a guest now.
still-listed = { $player } is still listed as a { $role }. Change that in the dashboard or the config file.
rights-not-saved = { $cause }
claimed = You are my owner now. Say "help" for my orders.
claim-unproved = I cannot tell who sent that. Start me with --owner NAME instead.
claim-taken = I already have an owner. They can say "trust { $player }".
claim-locked = You have sent too many wrong codes. Restart me for a new one.
claim-wrong = That is not the code. It is printed in the terminal where I was started.
code-overheard = Others heard that code, so there is a new one. Whisper it.
whisper-the-code = I cannot be sure of names here, so you are a guest for now. Whisper me the code that my terminal and dashboard show.
not-your-code = That is not your code. My terminal and dashboard show it.
name-confirmed = Now I know that it is you, until you leave the game.

# Standing orders
standing-order = { $when }: { $doing }
standing-set = Standing order { $name }, { $order }.
standing-listed = { $name }, { $order }
standing-listed-off = { $name } (off), { $order }
standing-off = Standing order { $name } is off.
standing-on = Standing order { $name } is on.
standing-removed = I have removed standing order { $name }.
standing-switched-off = I have switched off standing order { $name } ({ $order }), which failed { $times } times in a row.
standing-refused = Standing order { $name } forbids that.
standing-not-yours = Standing order { $name } is { $author }'s. Ask them, or an owner.
standing-needs-no-model = A standing order cannot do that: it calls no model and starts no other work.
    .hint = Name another tool than { $tool }.
no-standing = I have no standing orders.
no-such-standing = I have no standing order named "{ $name }". Say "standing orders" to hear them.
    .model = There is no standing order named "{ $name }". list_standing_orders shows them all.
too-many-standing = I have { $most } standing orders already. Remove one first.
when-dusk = at dusk
when-dawn = at dawn
when-every = every { $time }
when-idle = when I have been idle for { $time }
when-low-health = when my health is low
when-full-pockets = when my pockets are full
when-anyone-arrives = when a player joins
when-player-arrives = when { $player } joins
when-death = after I die
when-chat = when someone says "{ $pattern }"
when-before = before a certain action
when-after = after a certain action
minutes =
    { $count ->
        [one] minute
       *[other] { $count } minutes
    }
seconds = { $count } seconds

# What a job is called: doing-TOOL, with the call's arguments. One that was not given is "-".
doing-something = working
doing-request = working on "{ $request }"
activity-follow = following a player
activity-guard = guarding a player
doing-move-to = walking to { $at }
doing-go-to = going to { $target }
doing-follow = following { $player }
doing-guard = guarding { $player }
doing-stay = staying where I am
doing-come-up = coming up to the surface
doing-recover-items = getting my things back
doing-attack = fighting { NAME($target) }
doing-sleep = sleeping
doing-collect = collecting { $count } { NAME($block) }
doing-craft = crafting { $count } { NAME($item) }
doing-smelt = smelting { $count } { NAME($item) }
doing-obtain = getting { $count } { NAME($item) }
doing-bring = fetching { $count } { NAME($item) }
doing-give = giving { $player } { NAME($item) }
doing-drop = dropping { NAME($item) }
doing-equip = equipping { NAME($item) }
doing-unequip = taking off armour
doing-eat = eating
doing-chest = using the chest at { $at }
doing-dig-block = breaking the block at { $at }
doing-place-block = placing { NAME($block) } at { $at }
doing-use-block = using the block at { $at }
doing-build = building
doing-rebuild = changing a building
doing-undo = taking down what I built
doing-flatten = levelling the ground
doing-farm = harvesting and sowing
doing-say = saying "{ $message }"
doing-run-script = running a script
doing-run-skill = using the skill { $name }
doing-take-up = seeing to "{ $message }"
doing-pursue-goal = keeping myself busy with "{ $goal }"
doing-put-away = putting things away
doing-sort-chests = sorting the chests
doing-check-chests = looking in the chests
doing-share-chest = looking in the chest at { $at }
doing-use-item = using an item
doing-window = working a window
doing-plant = planting
doing-tend-animals = tending the animals
doing-fish = fishing
doing-light-area = putting up torches
doing-dig-mine = digging a mine
doing-dig-in = digging in for the night
doing-sail = going by boat
doing-portal = seeing to a portal
doing-trade = trading
doing-anvil = working at the anvil
doing-enchant = enchanting { NAME($item) }
doing-brew = brewing

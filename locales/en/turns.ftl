# How a turn of the model ended.
model-declined = The model declined that request.
too-many-messages = I have too many messages waiting. Ask me again in a moment.
on-a-break = That is a lot of talk at once. I will listen again in two minutes.
turn-has-no-model = I have no model, so I take only built-in orders. Say "help" for the list.
follow-this-plan = follow this plan: { $plan }

# Limits
limit-steps = I stopped unfinished at my limit of { $steps } steps.
limit-tokens = I stopped unfinished at my limit of { $tokens } tokens for one request.
limit-seconds = I stopped unfinished: the model took over my time limit of { $seconds } s.
limit-failures = I stopped, because the same thing failed { $times } times in a row.
    .model = I stopped because { $tool } failed { $times } times in a row.
limit-repeats = I stopped because I kept repeating myself and nothing changed.
    .model = I stopped because I kept repeating { $tool } and nothing changed.
limit-malformed = I stopped because the model kept sending replies that I could not use.
budget-guests = Guests have used their share of today's model budget. An owner can trust you, or raise guest_percent.
budget-goals = My own goals have used their share of today's model budget. An owner can raise goal_percent.
budget-calls = My daily budget of { $calls } model calls is spent until midnight UTC. Built-in orders still work, and an owner can raise daily_calls.
budget-tokens = My daily budget of { $tokens } model tokens is spent until midnight UTC. Built-in orders still work, and an owner can raise daily_tokens.

# Offers
say-resume = Say "resume" to have me carry on.
offer-to-resume = I restarted while working on "{ $goal }". Say "{ $name }, resume" and I will carry on.
offer-to-keep = That script worked. Say "{ $name }, keep it as NAME" and I will save it as a skill.
kept-as-skill = Kept as the skill { $name }.
skill-not-kept = I could not keep it.

# A goal of the bot's own
goal-needs-a-model = I need a model to keep myself busy.
goal-set = I will work on that whenever I am free, for { $turns } rounds at most. Say "stop" to end it.
goal-progress = Round { $turn } of { $turns }
goal-over = I am done keeping myself busy.
goal-turns-used = I kept myself busy for all { $turns } rounds, and the goal is not met yet.
goal-fruitless = I stopped keeping myself busy, as I was getting nowhere.
goal-broken-off = I stopped keeping myself busy. { $cause }
goal-last-answer = { $answer }
goal-gains = I gained { $items }.
gained = { $count } { NAME($item) }

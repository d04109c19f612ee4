# Why a call was stopped or refused. `.model` and `.hint` are for models and MCP clients, and need no translation.
stopped-by = Stopped by { $by }.
paused-by = Paused by { $by }.
displaced = I broke off, because { $by } gave me something else to do.
    .model = Interrupted: { $by } took the body for { $tool }.
timed-out = I ran out of time after { $seconds } s. Try a smaller step.
    .model = { $tool } ran out of time after { $seconds } s. Try a smaller step.
needs-owner = That is for owners, and { $who } is a { $role }. Ask an owner to do it.
    .model = { $tool } is for owners, and { $who } is a { $role }. Ask an owner to do it, or to add the name to `owners` in the config.
needs-friend = That is for friends, and { $who } is a guest. An owner can allow it by saying "trust { $who }".
    .model = { $tool } is for friends, and { $who } is a guest. An owner can allow it by saying "trust { $who }".
busy = I am busy for { $by }. Wait for that to end, or ask an owner to stop it.
    .model = Busy with { $tool } for { $by }. Wait for it to end, or ask an owner to stop it.
owner-said-no = An owner said no.
    .hint = Do not try it again unless an owner asks.
no-answer = No owner answered within { $seconds } seconds. An owner can say yes in chat, in the terminal or on the dashboard.
only-an-owner-allows = Only an owner can allow me to { $act }. Ask one to give the order.
last-progress = Last progress: { $progress }.
tool-fault = I hit a fault in echo-loop. Please report it, with the log.
    .model = { $tool } hit a fault in echo-loop. Please report it, with the log.

# Lists
amount = { $count } { NAME($item) }
between-things = ,{" "}
between-clauses = ;{" "}

# Jobs
too-many-jobs = I have { $most } jobs already. Wait for one to end, or cancel one.
restarted = I restarted.

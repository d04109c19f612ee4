# Why a call was stopped or refused. `.model` and `.hint` are for models and MCP clients, and need no translation.
stopped-by = { $by } 让我停下了。
paused-by = { $by } 让我暂停了。
displaced = 被打断了：{ $by } 让我去做别的事。
timed-out = 超过了 { $seconds } 秒的时限。请分成小一点的步骤。
needs-owner = 只有主人能让我做这件事，{ $who } 不是主人。请主人来吩咐。
needs-friend = 只有朋友能让我做这件事。主人可以说“信任 { $who }”。
busy = 我正在为 { $by } 做事。请等它结束，或请主人叫停。
owner-said-no = 主人不同意。
no-answer = { $seconds } 秒内没有主人回答。主人可以在聊天、终端或面板里同意。
only-an-owner-allows = 只有主人能允许我{ $act }。请主人来吩咐。
last-progress = 最后的进度：{ $progress }。
tool-fault = echo-loop 出了故障。请附上日志报告。

# Lists
amount = { $count } 个{ NAME($item) }
between-things = 、
between-clauses = ；

# Jobs
too-many-jobs = 我已经有 { $most } 个任务了。请等一个结束，或取消一个。
restarted = 我重启了。

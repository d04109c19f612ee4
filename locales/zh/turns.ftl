# How a turn of the model ended.
model-declined = 模型拒绝了这个请求。
too-many-messages = 等我处理的消息太多了，请稍后再问。
on-a-break = 一下子聊得太多了，我两分钟后再听。
turn-has-no-model = 我没有模型，只能执行内置命令。说“帮助”查看列表。
follow-this-plan = 按这个计划做：{ $plan }

# Limits
limit-steps = 已达到 { $steps } 步的上限，我没做完就停下了。
limit-tokens = 已达到单次请求 { $tokens } 个词元的上限，我没做完就停下了。
limit-seconds = 模型用时超过了 { $seconds } 秒的上限，我没做完就停下了。
limit-failures = 同一件事连续失败了 { $times } 次，我停下了。
limit-repeats = 我一直在重复却没有任何变化，所以停下了。
limit-malformed = 模型一直返回无法使用的回复，我停下了。
budget-guests = 访客今天的模型额度已用完。主人可以信任你，或调高 guest_percent。
budget-goals = 我自己的目标今天的模型额度已用完。主人可以调高 goal_percent。
budget-calls = 今天的模型额度（daily_calls = { $calls }）已用完，UTC 零点恢复。内置命令仍然可用。
budget-tokens = 今天的模型额度（daily_tokens = { $tokens }）已用完，UTC 零点恢复。内置命令仍然可用。

# Offers
say-resume = 说“继续”，我就接着做。
offer-to-resume = 我重启前正在做“{ $goal }”。说“{ $name }，继续”，我就接着做。
offer-to-keep = 脚本成功了。说“{ $name }，保存为 名字”，我就把它存成技能。
kept-as-skill = 已保存为技能 { $name }。
skill-not-kept = 没能保存。

# A goal of the bot's own
goal-needs-a-model = 没有模型，我没法自己找事做。
goal-set = 我有空就去做，最多做 { $turns } 轮。说“停”可以结束。
goal-progress = 第 { $turn } 轮，共 { $turns } 轮
goal-over = 我自己的事忙完了。
goal-turns-used = { $turns } 轮都用完了，目标还没有达成。
goal-fruitless = 一直没有进展，我不再自己忙了。
goal-broken-off = 我不再自己忙了。{ $cause }
goal-last-answer = { $answer }
goal-gains = 我得到了 { $items }。
gained = { $count } 个{ NAME($item) }

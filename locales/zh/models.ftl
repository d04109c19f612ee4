# Why a model could not be used.
model-key = 模型服务商拒绝了我的 API 密钥。需要主人设置有效的密钥并重启我。
model-quota = 模型账户的余额或配额已用完。需要主人充值。
model-spent-day = 模型服务商今天的额度已用完，明天恢复。内置命令仍然可用。
model-over-plan = 我的一次请求超过了服务商套餐每分钟的限额。主人可以调低 max_output_tokens，或更换套餐。
model-not-found = 找不到模型（{ $detail }）。请主人检查它的名称和地址。
model-too-long = 我的提示词超出了模型的上下文。`echo-loop doctor` 会说明如何扩大它。
model-no-tools = 这个模型不能调用工具。主人可以为它设置 tool_calls = "text"。
model-rejected = 模型服务器拒绝了我的请求：{ $detail }。
model-busy-for = 模型服务商正在限制我的请求频率。请 { $seconds } 秒后再试。
model-busy = 模型服务商正在限制我的请求频率。请一分钟后再试。
model-failing = 模型服务器出错了（{ $detail }）。请稍后再试。
model-unreachable = 我连不上模型服务器（{ $detail }）。它在运行吗？
model-silent = 模型服务器没有回应。请稍后再试。
model-garbled = 我读不懂模型的回复（{ $detail }）。请主人检查它的地址和接口类型。

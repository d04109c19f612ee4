# How a turn of the model ended.
model-declined = 模型拒绝了这个请求。

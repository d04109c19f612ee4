# Why a model could not be used.
model-key = The model's provider refused my API key. An owner needs to set a valid key and restart me.
model-quota = The model's account has run out of credit or quota. An owner needs to top it up.
model-spent-day = Today's allowance with the model's provider is spent. It comes back tomorrow, and built-in orders still work.
model-over-plan = One request of mine is more than the provider's plan allows in a minute. An owner can lower max_output_tokens, or change the plan.
model-not-found = The model was not found ({ $detail }). An owner should check its name and url.
model-too-long = My prompt does not fit the model's context. `echo-loop doctor` says how to enlarge it.
model-no-tools = This model cannot call tools. An owner can set tool_calls = "text" for it.
model-rejected = The model's server refused my request: { $detail }.
model-busy-for = The model's provider is rate-limiting me. Try again in { $seconds } s.
model-busy = The model's provider is rate-limiting me. Try again in a minute.
model-failing = The model's server is failing ({ $detail }). Try again later.
model-unreachable = I cannot reach the model's server ({ $detail }). Is it running?
model-silent = The model's server stopped answering. Try again later.
model-garbled = I could not read the model's reply ({ $detail }). An owner should check its url and api.

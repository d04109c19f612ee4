# How a turn of the model ended.
model-declined = The model declined that request.

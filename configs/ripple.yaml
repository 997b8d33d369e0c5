# Two inputs, drawn as maps of the forecast and its error.
data:
  generator: ripple
model:
  clusters: 12
  order: 2

# The Hénon map with observation noise, predicted from its last two values.
data:
  generator: henon
  lags: 2
  holdout: 0.1         # the end of the series
model:
  clusters: 6
  order: 2

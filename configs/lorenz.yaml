# One coordinate of the Lorenz system with observation noise, predicted from its own past.
data:
  generator: lorenz
  lags: 4
  holdout: 0.1         # the end of the series
model:
  clusters: 12

# Yearly sunspot numbers, 1700 to 1988: `sunspot.year` from R's datasets package.
# Continue the series with `cwm forecast outputs/sunspots --steps 20`.
data:
  file: data/sunspots.csv
  target: sunspots
  time: year
  lags: 9
  holdout: 0.1         # the end of the series
model:
  clusters: 3

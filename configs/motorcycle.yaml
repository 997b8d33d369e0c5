# Head acceleration in a simulated motorcycle crash: the noise changes as much as the curve does.
# The data is `mcycle` from R's MASS package (Silverman 1985).
data:
  file: data/motorcycle.csv
  target: accel
model:
  clusters: 4
output:
  title: Head acceleration in a motorcycle crash test
  x_label: Time after impact (ms)
  y_label: Acceleration (g)

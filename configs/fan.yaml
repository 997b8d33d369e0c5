# Noise that grows with x: the band has to widen with it.
data:
  generator: fan
model:
  clusters: 3

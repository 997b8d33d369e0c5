# A textbook experiment: 8 linear local models on noisy tanh data.
# For the book's own recipe, add `--set fit.method=classic`.
data:
  generator: tanh
model:
  clusters: 8
  order: 1
fit:
  iterations: 80

# A textbook experiment: 1 linear local model on noisy tanh data.
# For the book's own recipe, add `--set fit.method=classic`.
data:
  generator: tanh
model:
  clusters: 1
  order: 1
fit:
  iterations: 30

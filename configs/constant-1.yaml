# A textbook experiment: 1 constant local model on noisy tanh data.
# For the book's own recipe, add `--set fit.method=classic`.
data:
  generator: tanh
model:
  clusters: 1
  order: 0
fit:
  iterations: 30

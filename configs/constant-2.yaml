# A textbook experiment: 2 constant local models on noisy tanh data.
# For the book's own recipe, add `--set fit.method=classic`.
data:
  generator: tanh
model:
  clusters: 2
  order: 0
fit:
  iterations: 30

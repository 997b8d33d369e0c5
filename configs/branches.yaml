# Two values of y at each x. The mean runs through empty space, so the view shades the density.
data:
  generator: branches
model:
  clusters: 6

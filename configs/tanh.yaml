# Run with `cwm run FILE`. Every key is optional.
seed: 0                # drives the data and the fit

data:                  # one of generator, formula and file
  generator: tanh      # or sine, sinc, step, fan, branches, ripple
  # formula: sin(3*x) / (1 + x**2)
  samples: 100
  range: [-5, 5]
  noise: 0.25          # a standard deviation, or a formula of the inputs
  # For your own data, replace the keys above with these:
  # file: measurements.csv   # relative to this file
  # target: y
  # inputs: [x]
  # holdout: 0.2             # the share of rows kept out of the fit and scored

model:
  clusters: 3          # or auto
  order: 1             # 0 constant, 1 linear, 2 quadratic, or auto
  # covariance: full   # or diagonal, tied-full, tied-diagonal

fit:
  method: bayes        # or ml, classic
  # iterations: 50     # exactly this many; without it, until converged

output:
  formats: [gif, mp4, png, html]
  frame_ms: auto       # or a fixed time per frame, such as 500
  level: 0.9           # the band's probability

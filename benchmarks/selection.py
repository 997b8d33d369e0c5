"""On generated data, whose truth is known: do bands hold, and does `auto` choose well?

python benchmarks/selection.py
"""

import warnings

import numpy as np
from joblib import Parallel, delayed

import cwm_cli as cwm
from cwm_cli.core.parallel import using_cores
from cwm_cli.model import fit_experiment
from cwm_cli.spec import GENERATORS, load_spec

SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)


def held_out(keys):
    """NLL, coverage of the 90% band and size, for one draw."""
    with using_cores(1):
        fit = fit_experiment(load_spec(values=keys))
    prediction, y = fit.model.predict_array(fit.holdout.x), fit.holdout.y
    covered = np.abs(prediction.cdf(y) - 0.5) <= 0.45
    return -prediction.logpdf(y).mean(), covered.mean(), fit.model.clusters


def draws(count, keys):
    return np.array(Parallel(-1)(delayed(held_out)(keys | {"seed": seed}) for seed in range(count)))


def fixed_sizes():
    print("tanh, 40 draws: share held by the 90% band (targets 88-92% and at least 86%)")
    for clusters in (3, 8):
        print(f"  {clusters} clusters  {draws(40, {'model.clusters': clusters})[:, 1].mean():.1%}")


def automatic_size():
    print("\n20 draws: auto's NLL above the best fixed size's (target 0.03); band (target 87-93%)")
    for name in GENERATORS:
        for rows in (100, 1000):
            keys = {"data.generator": name, "data.samples": rows}
            fixed = {
                size: draws(20, keys | {"model.clusters": size})[:, 0].mean()
                for size in SIZES
                if 4 * size <= rows
            }
            nll, held, size = draws(20, keys).mean(axis=0)
            best = min(fixed, key=fixed.get)
            print(
                f"  {name:13}{rows:5} rows  {nll - fixed[best]:+.3f}  {held:.1%}  "
                f"mean size {size:4.1f}, best fixed {best}",
                flush=True,
            )
    for rows in (100, 1000):
        sizes = draws(20, {"data.formula": "2*x + 1", "data.noise": 1, "data.samples": rows})[:, 2]
        print(f"  a line, {rows} rows: one cluster in {(sizes == 1).sum()} of 20 draws (target 18)")


def outlier():
    grid, errors = np.linspace(-5, 5, 201), []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x = rng.uniform(-5, 5, 100)
        y = np.tanh(x) + 0.25 * rng.standard_normal(100)
        y[rng.integers(100)] = 50
        models = [cwm.fit(x, y, seed=seed, ensemble=ensemble) for ensemble in (False, True)]
        medians = np.array([model.predict(grid).quantile(0.5) for model in models])
        errors.append(np.sqrt(np.mean((medians - np.tanh(grid)) ** 2, axis=1)))
    single, ensemble = np.max(errors, axis=0)
    print("\ntanh with one y of 50, worst of 20 seeds: rms error of the median (target 0.2)")
    print(f"  auto {single:.3f}, ensemble {ensemble:.3f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", cwm.CwmWarning)
    fixed_sizes()
    outlier()
    automatic_size()

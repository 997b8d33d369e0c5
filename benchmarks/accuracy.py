"""Held-out accuracy on six regression sets, beside NGBoost and Gaussian mixture regression.

    python benchmarks/accuracy.py DATA_FOLDER [SPLITS]

DATA_FOLDER/uci has NAME.csv, with the target last, and NAME.splits.json with each split's test
rows. Every method has one thread and its defaults. The table is the mean over the splits.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from ngboost import NGBRegressor
from peers import regress
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

import cwm_cli as cwm

# Each method fits, and returns a function from test rows to log densities, means and CDF values.


def ours(**keys):
    def train(x, y):
        model = cwm.fit(x, y, jobs=1, **keys)

        def test(x, y):
            prediction = model.predict(x)
            return prediction.logpdf(y), prediction.mean, prediction.cdf(y)

        return test

    return train


def ngboost(x, y):
    model = NGBRegressor(verbose=False, random_state=0).fit(x, y)

    def test(x, y):
        normal = model.pred_dist(x).dist
        return normal.logpdf(y), normal.mean(), normal.cdf(y)

    return test


def mixture_regression(x, y):
    joint = np.column_stack([x, y])
    center, scale = joint.mean(axis=0), joint.std(axis=0)
    joint = (joint - center) / scale
    fits = [GaussianMixture(k, random_state=0).fit(joint) for k in (1, 2, 4, 8, 16, 32)]
    best = min(fits, key=lambda fit: fit.bic(joint))

    def test(x, y):
        rows = (np.column_stack([x, y]) - center) / scale
        logpdf, mean = regress(best, rows[:, :-1], rows[:, -1])
        return logpdf - np.log(scale[-1]), center[-1] + scale[-1] * mean, None

    return test


METHODS = {
    "cwm ensemble": ours(ensemble=True),
    "cwm auto": ours(),
    "NGBoost": ngboost,
    "Mixture regression": mixture_regression,
}


def evaluate(train, data, test_rows):
    warnings.simplefilter("ignore")
    held = np.isin(np.arange(len(data)), test_rows)
    x, y = data[:, :-1], data[:, -1]
    with threadpool_limits(1):
        start = time.process_time()
        test = train(x[~held], y[~held])
        seconds = time.process_time() - start
    logpdf, mean, cdf = test(x[held], y[held])
    coverage = np.nan if cdf is None else np.mean(np.abs(cdf - 0.5) <= 0.45)
    return -logpdf.mean(), np.sqrt(np.mean((mean - y[held]) ** 2)), coverage, seconds


def main(folder, splits):
    print("| Data | Method | NLL | RMSE | 90% band holds | CPU seconds |\n" + "| --- " * 6 + "|")
    totals = dict.fromkeys(METHODS, 0.0)
    for path in sorted(folder.glob("*.csv")):
        data = np.loadtxt(path, delimiter=",", skiprows=1)
        tests = json.loads(path.with_suffix(".splits.json").read_text())["test"][:splits]
        for name, train in METHODS.items():
            results = Parallel(-1)(delayed(evaluate)(train, data, rows) for rows in tests)
            nll, rmse, coverage, seconds = np.mean(results, axis=0)
            totals[name] += seconds
            held = "" if np.isnan(coverage) else f"{coverage:.1%}"
            cells = [path.stem, name, f"{nll:.3f}", f"{rmse:.3f}", held, f"{seconds:.1f}"]
            print("|", " | ".join(cells), "|", flush=True)
    print("\nCPU seconds in all:", ", ".join(f"{name} {t:.1f}" for name, t in totals.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1], "uci"), int(sys.argv[2]) if len(sys.argv) > 2 else 20)

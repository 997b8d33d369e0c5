"""Speed, as ratios beside peers in the same run. Both sides have the same number of threads.

python benchmarks/speed.py [iterations] [fits] [commands] [drawing] [cores]
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from itertools import islice
from pathlib import Path

import drawing
import numpy as np
import polars as pl
import statsmodels.api as sm
from peers import regress
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_info, threadpool_limits

import cwm_cli as cwm
from cwm_cli.core.design import Design
from cwm_cli.core.em import iterate
from cwm_cli.core.engine import Engine
from cwm_cli.core.parallel import numerics
from cwm_cli.core.rows import Rows
from cwm_cli.core.starts import start
from cwm_cli.core.structure import InputType, Structure

CWM = [sys.executable, "-m", "cwm_cli"]
PANDAS_SCRIPT = """
import sys, time, pandas as pd
output = pd.read_csv(sys.argv[2])
start = time.perf_counter()
pd.read_csv(sys.argv[1])
output.to_csv(sys.argv[3], index=False)
print(time.perf_counter() - start)
"""
PINNED_SCRIPT = """
import os, sys, time
os.sched_setaffinity(0, map(int, sys.argv[2:]))
import numpy as np
from cwm_cli import fit, sweep
def data(rows, inputs):
    global start
    rng = np.random.default_rng(0)
    x = rng.uniform(-5, 5, (rows, inputs))
    y = np.tanh(x).sum(axis=1) + 0.25 * rng.standard_normal(rows)
    start = time.perf_counter()
    return x, y
start = time.perf_counter()
eval(sys.argv[1])
print(time.perf_counter() - start)
"""


def seconds(work, repeats=3):
    """The best of several timings."""
    times = []
    for _ in range(repeats):
        begin = time.perf_counter()
        work()
        times.append(time.perf_counter() - begin)
    return min(times)


def command(*words, status=0):
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != status:
        raise RuntimeError(done.stderr)
    return done.stdout


def curve(rows, inputs, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-5, 5, (rows, inputs))
    return x, np.tanh(x).sum(axis=1) + 0.25 * rng.standard_normal(rows)


def our_iteration(x, y, clusters, method, count):
    rows = Rows(np.asfortranarray(x), y)
    design = Design.of(Structure((InputType(),) * x.shape[1], clusters, method=method), rows)
    first = start(Engine(design, rows.sample(20_000)), 1, np.random.default_rng(0))
    steps = iterate(Engine(design, rows), first)
    next(steps)
    return seconds(lambda: list(islice(steps, count))) / count


def their_iteration(x, y, clusters, count):
    """The difference between a longer and a shorter fit, which leaves out their set-up."""
    joint = np.column_stack([x, y])
    mixture = GaussianMixture(clusters, tol=0, max_iter=1, warm_start=True, init_params="k-means++")
    mixture.fit(joint)
    short = seconds(lambda: mixture.fit(joint), 2)
    mixture.max_iter += count
    return (seconds(lambda: mixture.fit(joint), 2) - short) / count


def iterations():
    for rows, inputs, clusters, target in (
        (10**6, 1, 8, 20),
        (200_000, 4, 16, 15),
        (100_000, 10, 32, 15),
        (100, 1, 8, 5),
        (20_000, 30, 16, 3),
    ):
        x, y = curve(rows, inputs)
        count = 100 if rows < 1000 else 4
        with threadpool_limits(1):
            theirs = their_iteration(x, y, clusters, count)
        with numerics():
            for method in ("ml", "bayes"):
                work = f"`{method}` iteration, {rows:,} × {inputs} × {clusters}"
                yield (
                    work,
                    "GaussianMixture",
                    our_iteration(x, y, clusters, method, count),
                    theirs,
                    target,
                )


def whole_fit(rows, inputs, clusters):
    (x, y), (new_x, new_y) = curve(rows, inputs), curve(50_000, inputs, seed=1)
    mixture = GaussianMixture(clusters, n_init=8, random_state=0)
    theirs = seconds(lambda: mixture.fit(np.column_stack([x, y])), 1)
    ours = seconds(lambda: cwm.fit(x, y, clusters=clusters, jobs=1))
    nll = -cwm.fit(x, y, clusters=clusters).predict(new_x).logpdf(new_y).mean()
    their_nll = -regress(mixture, new_x, new_y)[0].mean()
    work = f"Whole fit, {rows:,} × {inputs} × {clusters} (NLL {nll:.4f})"
    return work, f"`n_init=8` (NLL {their_nll:.4f})", ours, theirs, 10


def glm_fit(family):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((10**6, 4))
    eta = 0.5 + x @ [0.4, -0.3, 0.2, 0.0]
    y = rng.poisson(np.exp(eta)) if family == "poisson" else rng.binomial(1, 1 / (1 + np.exp(-eta)))
    peer = sm.families.Poisson() if family == "poisson" else sm.families.Binomial()
    theirs = seconds(lambda: sm.GLM(y, sm.add_constant(x), peer).fit(), 2)
    ours = seconds(lambda: cwm.fit(x, y, clusters=1, family=family, jobs=1))
    return f"One-cluster {family} fit, 1,000,000 × 4", "statsmodels' GLM", ours, theirs, 2


def fits():
    with threadpool_limits(1):
        for size in ((10**4, 1, 8), (10**4, 4, 16), (10**5, 2, 8), (10**6, 1, 8)):
            yield whole_fit(*size)
        yield from map(glm_fit, ("poisson", "binomial"))


def commands():
    pyplot = seconds(lambda: command(sys.executable, "-c", "import matplotlib.pyplot"), 5)
    yield "`cwm --help`", "importing pyplot", seconds(lambda: command(*CWM, "--help"), 5), pyplot, 2
    with tempfile.TemporaryDirectory() as name:
        bad, model, data, out, copy = (
            Path(name, file) for file in ("bad.yaml", "model.json", "x.csv", "out.csv", "copy.csv")
        )
        bad.write_text("model:\n  cluster: 3\n  order: high\n")
        refusal = seconds(lambda: command(*CWM, "run", bad, status=2), 5)
        yield "Refusing a bad spec", "importing pyplot", refusal, pyplot, 2
        pl.DataFrame({"x": curve(10**6, 1, seed=1)[0][:, 0]}).write_csv(data)
        for clusters in (3, 8):
            cwm.save(cwm.fit(*curve(100, 1), clusters=clusters), model)
            ours = seconds(lambda: command(*CWM, "predict", model, data, "--out", out))
            theirs = float(command(sys.executable, "-c", PANDAS_SCRIPT, data, out, copy))
            work = f"`cwm predict`, 1,000,000 rows, {clusters} clusters"
            yield work, "pandas' reading and writing", ours, theirs, 2


def cores():
    """A second core's gain, with the process pinned to one core or two."""
    if not hasattr(os, "sched_setaffinity") or len(usable := os.sched_getaffinity(0)) < 2:
        return
    with tempfile.TemporaryDirectory() as folder:
        works = {
            "One fit, 5,000,000 × 1 × 8": "fit(*data(5_000_000, 1), clusters=8)",
            "One fit, 500,000 × 10 × 32": "fit(*data(500_000, 10), clusters=32)",
            "400 `ml` restarts": "fit(*data(2_000, 4), clusters=16, restarts=400, method='ml')",
            "An ensemble, 20,000 × 8": "fit(*data(20_000, 8), ensemble=True)",
            "A sweep of 24 runs": f"sweep(clusters=range(1, 25), out={folder!r} + '/sweep')",
        }
        for name, work in works.items():
            two, one = (
                float(command(sys.executable, "-c", PINNED_SCRIPT, work, *map(str, pinned)))
                for pinned in (sorted(usable)[:2], sorted(usable)[:1])
            )
            yield f"{name}, on two cores", "one core", two, one, 1.6


GROUPS = {
    "iterations": iterations,
    "fits": fits,
    "commands": commands,
    "drawing": drawing.measure,
    "cores": cores,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    kernels = {
        library["architecture"] for library in threadpool_info() if "architecture" in library
    }
    print(f"{os.cpu_count()} cores, BLAS kernels {', '.join(kernels)}.")
    print("Sizes are rows × inputs × clusters.\n")
    print("| Work | Beside | Ours, s | Theirs, s | Ratio | Target |\n" + "| --- " * 6 + "|")
    for group in sys.argv[1:] or GROUPS:
        for work, peer, ours, theirs, target in GROUPS[group]():
            verdict = f"{target}×" + ("" if theirs / ours >= target else ", missed")
            cells = [work, peer, f"{ours:.3g}", f"{theirs:.3g}", f"{theirs / ours:.1f}×", verdict]
            print("|", " | ".join(cells), "|", flush=True)

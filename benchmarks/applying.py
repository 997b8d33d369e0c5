"""Start-up, and using a fitted model from the command line and from Python."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from peers import conditional, normal_crps, regress
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits
from timing import CWM, command, curve, seconds

import cwm_cli as cwm
from cwm_cli.core.parallel import using_cores

PANDAS_SCRIPT = """
import sys, time, pandas as pd
output = pd.read_csv(sys.argv[2])
start = time.perf_counter()
pd.read_csv(sys.argv[1])
output.to_csv(sys.argv[3], index=False)
print(time.perf_counter() - start)
"""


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


def calls():
    """With one thread on each side. The peers condition a `GaussianMixture` with SciPy."""
    fitted, (x, y) = curve(20_000, 2), curve(10**6, 2, seed=1)
    model = cwm.fit(*fitted, clusters=8)
    mixture = GaussianMixture(8, random_state=0).fit(np.column_stack(fitted))
    works = {
        "`mean` and `logpdf`": (
            lambda: ((prediction := model.predict(x)).mean, prediction.logpdf(y)),
            "SciPy, on a GaussianMixture",
            lambda: regress(mixture, x, y),
        ),
        "`crps`": (
            lambda: model.predict(x).crps(y),
            "the closed form for normals",
            lambda: normal_crps(*conditional(mixture, x), y),
        ),
        "`model.sample`": (
            lambda: model.sample(len(y)),
            "GaussianMixture",
            lambda: np.random.default_rng(0).permutation(mixture.sample(len(y))[0]),
        ),
    }
    with threadpool_limits(1), using_cores(1):
        for work, (ours, peer, theirs) in works.items():
            yield f"{work}, 1,000,000 × 2 × 8", peer, seconds(ours), seconds(theirs), 2

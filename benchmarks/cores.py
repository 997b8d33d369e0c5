"""A second core's gain, in a new process that is pinned to one core or two."""

import os
import sys
import tempfile

from timing import command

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


WORKS = {
    "One fit, 5,000,000 × 1 × 8": "fit(*data(5_000_000, 1), clusters=8)",
    "One fit, 20,000,000 × 1 × 8": "fit(*data(20_000_000, 1), clusters=8)",
    "One fit, 500,000 × 10 × 32": "fit(*data(500_000, 10), clusters=32)",
    "400 `ml` restarts": "fit(*data(2_000, 4), clusters=16, restarts=400, method='ml')",
    "An ensemble, 20,000 × 8": "fit(*data(20_000, 8), ensemble=True)",
    "A sweep of 24 sizes, 100 rows": "sweep(clusters=range(1, 25), out=OUT)",
    "A sweep of 24 sizes, 1,000,000 rows": (
        "sweep(clusters=range(1, 25), set={'data.samples': 10**6}, out=OUT)"
    ),
}


def pinned_seconds(work, pinned):
    with tempfile.TemporaryDirectory() as folder:
        work = work.replace("OUT", repr(f"{folder}/sweep"))
        return float(command(sys.executable, "-c", PINNED_SCRIPT, work, *map(str, pinned)))


def measure():
    if not hasattr(os, "sched_setaffinity") or len(usable := sorted(os.sched_getaffinity(0))) < 2:
        return
    for name, work in WORKS.items():
        times = [[pinned_seconds(work, usable[:count]) for count in (2, 1)] for _ in range(2)]
        two, one = map(min, zip(*times, strict=True))
        yield f"{name}, on two cores", "one core", two, one, 1.6

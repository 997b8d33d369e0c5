"""What the benchmarks of speed share."""

import subprocess
import sys
import time

import numpy as np

CWM = [sys.executable, "-m", "cwm_cli"]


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


def wave(family, rows, inputs):
    """Normal inputs, and a target of the family whose mean is a wave and a kink."""
    rng = np.random.default_rng(0)
    x = 1.5 * rng.standard_normal((rows, inputs))
    level = np.sin(x[:, 0]) + np.abs(x[:, -1]) / 2
    draws = {
        "gaussian": lambda: rng.normal(level, 0.2),
        "student": lambda: level + 0.2 * rng.standard_t(4, rows),
        "poisson": lambda: rng.poisson(np.exp(1 + level)),
        "binomial": lambda: (rng.logistic(2 * level) > 1).astype(int),
        "gamma": lambda: rng.gamma(10, np.exp(level) / 10),
        "inverse-gaussian": lambda: rng.wald(np.exp(level), 30),
        "multinomial": lambda: np.digitize(rng.logistic(level, 0.3), [0, 0.6, 1.2]),
    }
    return x, draws[family]()

"""Iterations and whole fits, beside scikit-learn and statsmodels, with one thread on each side."""

from functools import partial
from itertools import islice

import numpy as np
import statsmodels.api as sm
from peers import regress
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits
from timing import curve, seconds

import cwm_cli as cwm
from cwm_cli.core.design import Design
from cwm_cli.core.em import iterate
from cwm_cli.core.engine import Engine
from cwm_cli.core.parallel import numerics
from cwm_cli.core.rows import Rows
from cwm_cli.core.starts import start
from cwm_cli.core.structure import InputType, Structure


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


def timed_fits(rows, inputs, clusters, seed):
    """Our seconds and theirs, then our held-out NLL and theirs."""
    (x, y), (new_x, new_y) = curve(rows, inputs, seed), curve(50_000, inputs, seed + 100)
    mixture, models = GaussianMixture(clusters, n_init=8, random_state=0), []
    repeats = 2 if rows < 10**5 else 1
    return (
        seconds(lambda: models.append(cwm.fit(x, y, clusters=clusters, jobs=1)), repeats),
        seconds(lambda: mixture.fit(np.column_stack([x, y])), repeats),
        -models[0].predict(new_x).logpdf(new_y).mean(),
        -regress(mixture, new_x, new_y)[0].mean(),
    )


def whole_fit(rows, inputs, clusters, draws):
    results = [timed_fits(rows, inputs, clusters, seed) for seed in range(draws)]
    ours, theirs, nll, their_nll = np.mean(results, axis=0)
    work = f"Whole fit, {rows:,} × {inputs} × {clusters} (NLL {nll:.4f})"
    return work, f"`n_init=8` (NLL {their_nll:.4f})", ours, theirs, 10


def glm_fit(family):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((10**6, 4))
    eta, log = 0.5 + x @ [0.4, -0.3, 0.2, 0.0], sm.families.links.Log()
    y, peer = {
        "poisson": (rng.poisson(np.exp(eta)), sm.families.Poisson()),
        "binomial": (rng.binomial(1, 1 / (1 + np.exp(-eta))), sm.families.Binomial()),
        "gamma": (rng.gamma(5, np.exp(eta) / 5), sm.families.Gamma(log)),
        "inverse-gaussian": (rng.wald(np.exp(eta), 9), sm.families.InverseGaussian(log)),
        "multinomial": (np.digitize(rng.logistic(eta), [0, 1]), None),
    }[family]
    terms = sm.add_constant(x)
    build = partial(sm.GLM, family=peer) if peer else sm.MNLogit
    theirs = seconds(lambda: build(y, terms).fit(disp=0), 2)
    ours = seconds(lambda: cwm.fit(x, y, clusters=1, family=family, jobs=1))
    name = f"statsmodels' {'GLM' if peer else 'MNLogit'}"
    return f"One-cluster {family} fit, 1,000,000 × 4", name, ours, theirs, 2


def fits():
    with threadpool_limits(1):
        for size in ((10**4, 1, 8, 10), (10**4, 4, 16, 10), (10**5, 2, 8, 3), (10**6, 1, 8, 1)):
            yield whole_fit(*size)
        yield from map(glm_fit, ("poisson", "binomial", "gamma", "inverse-gaussian", "multinomial"))

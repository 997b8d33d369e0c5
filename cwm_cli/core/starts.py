"""Where EM begins. No one kind of start finds every optimum, so restarts take turns."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cwm_cli.core.cluster_model import ClusterModel
from cwm_cli.core.engine import Engine
from cwm_cli.core.kmeans import distances, k_means, nearest, spread_seeds
from cwm_cli.core.part import State
from cwm_cli.core.rows import Array
from cwm_cli.core.shares import normalise

Rng = np.random.Generator
_LOOSENESS = 0.25
_SEED_SHARE = 1e-3  # of every row, so that no cluster starts empty


def start(engine: Engine, index: int, rng: Rng) -> State:
    """The start of restart number `index`."""
    if engine.design.structure.method == "classic":
        x = engine.rows.x
        shape = (engine.design.structure.clusters, x.shape[1])
        return at_centers(engine, rng.uniform(x.min(axis=0), x.max(axis=0), shape))
    return from_responsibilities(engine, _KINDS[index % len(_KINDS)](engine, rng))


def at_centers(engine: Engine, centers: Array) -> State:
    """Clusters at these values of the Gaussian inputs."""
    design = engine.design
    columns = design.structure.gaussian_columns
    centers = (centers - design.scaling.center[columns]) / design.scaling.scale[columns]
    if design.structure.method == "classic":
        state = _blank(engine)
    else:
        inputs = _points(engine, weighted=False)[1:][columns]
        state = from_responsibilities(engine, nearest(distances(centers.T, inputs)))
    return (state[0], {**state[1], "center": centers}, *state[2:])


def from_responsibilities(engine: Engine, responsibilities: Array) -> State:
    """Each cluster fitted to its share of the rows."""
    responsibilities += _SEED_SHARE / len(engine.rows)
    state = _blank(engine)
    sums = engine.collect(state, responsibilities)
    state = engine.refit(state, sums)
    for _ in range(3 if engine.design.iterative else 1):  # Newton steps and priors need to settle
        if engine.design.iterative:
            sums = engine.collect(state, responsibilities)
        state = engine.refit(state, sums, 0.5)
    return state


def loosened(engine: Engine, state: State) -> State:
    """The same clusters, wider and overlapping, to settle anew on rows that they have not seen."""
    shares = ClusterModel(engine.design, state).responsibilities(engine.rows) ** _LOOSENESS
    return from_responsibilities(engine, shares / shares.sum(axis=0))


def _blank(engine: Engine) -> State:
    return tuple(part.initial(engine.rows) for part in engine.design.parts)


def _points(engine: Engine, weighted: bool = True) -> Array:
    """The standardised target and inputs: (1 + columns, rows)."""
    structure = engine.design.structure
    points = np.hstack([features[1 : 2 + structure.width] for _, features in engine.chunks])
    if weighted and structure.relevance:
        points[1:] *= np.array(structure.relevance)[:, None]
    return points


def _around_seeds(engine: Engine, rng: Rng) -> Array:
    return nearest(_seed_distances(engine, rng))


def _seed_distances(engine: Engine, rng: Rng) -> Array:
    points = _points(engine)
    return distances(spread_seeds(points, engine.design.structure.clusters, rng), points)


def _k_means(target_weight: float, engine: Engine, rng: Rng) -> Array:
    points = _points(engine)
    points[0] *= target_weight
    return nearest(distances(k_means(points, engine.design.structure.clusters, rng), points))


def _core_and_halo(engine: Engine, rng: Rng) -> Array:
    """Clusters take the rows in order of distance from one plane: a tight fit, then looser ones."""
    clusters = engine.design.structure.clusters
    planes = _plane_distances(engine, rng, 32)
    tightest = planes[np.quantile(planes, 0.25, axis=1).argmin()]
    cuts = np.quantile(tightest, np.sort(rng.uniform(0.15, 0.85, clusters - 1)))
    return np.eye(clusters)[:, cuts.searchsorted(tightest)]


def _blurred(engine: Engine, rng: Rng) -> Array:
    squares = _seed_distances(engine, rng)
    return normalise(-squares / (3 * squares.min(axis=0).mean() + 1e-6))


def _at_random(engine: Engine, rng: Rng) -> Array:
    return nearest(rng.random((engine.design.structure.clusters, len(engine.rows))))


def _plane_distances(engine: Engine, rng: Rng, count: int) -> Array:
    """How far each row's target is from planes through a few random rows each."""
    terms = _points(engine)
    y = terms[0].copy()
    terms[0] = 1
    picks = rng.integers(len(y), size=(count, len(terms) + 1))
    planes = np.linalg.pinv(terms.T[picks]) @ y[picks][:, :, None]
    return np.abs(y - planes[:, :, 0] @ terms)


def _along_planes(engine: Engine, rng: Rng) -> Array:
    return nearest(_plane_distances(engine, rng, engine.design.structure.clusters))


_JOINT, _MOSTLY_INPUTS, _INPUTS = (partial(_k_means, weight) for weight in (1.0, 0.5, 0.1))
_KINDS: list[Callable[[Engine, Rng], Array]] = [
    *(_around_seeds, _blurred, _JOINT, _along_planes, _INPUTS, _blurred, _JOINT, _MOSTLY_INPUTS),
    *(_at_random, _core_and_halo, _at_random, _core_and_halo, _along_planes, _at_random),
]

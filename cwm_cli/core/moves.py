"""Escaping a local optimum, where one region has too many clusters and another too few."""

import numpy as np

from cwm_cli.core.cluster_model import ClusterModel
from cwm_cli.core.em import Run
from cwm_cli.core.shares import overlaps
from cwm_cli.core.starts import from_responsibilities

_TRIAL_ITERATIONS = 12
_WORTHWHILE_GAIN = 1.0


def split_and_merge(run: Run, attempts: int, rng: np.random.Generator) -> Run:
    """Merge two overlapping clusters and split a third; keep what raises the objective."""
    engine = run.engine
    clusters = engine.design.structure.clusters
    if clusters < 3:
        return run
    points = engine.design.features(engine.rows)[1 : 2 + engine.design.structure.width]
    known = None
    for _ in range(attempts):
        if known is not run:
            known, usual = run, ClusterModel(engine.design, run.state).responsibilities(engine.rows)
            overlap = np.triu(overlaps(usual) + 1e-9, 1).ravel() ** 2
        shares = usual.copy()
        kept, freed = divmod(rng.choice(len(overlap), p=overlap / overlap.sum()), clusters)
        sizes = shares.sum(axis=1) * ~np.isin(np.arange(clusters), (kept, freed))
        divided = rng.choice(clusters, p=sizes / sizes.sum())
        # Two of its rows, drawn at random, take the side nearer to each.
        ends = points[:, rng.choice(len(engine.rows), 2, p=shares[divided] / sizes[divided])]
        side = (ends[:, 0] - ends[:, 1]) @ (points - ends.mean(axis=1, keepdims=True)) > 0
        shares[kept] += shares[freed]
        shares[freed], shares[divided] = shares[divided] * side, shares[divided] * ~side
        try:
            trial = Run(engine, from_responsibilities(engine, shares), run.stopping)
        except np.linalg.LinAlgError:
            continue
        goal = run.objective + _WORTHWHILE_GAIN
        if trial.advance(_TRIAL_ITERATIONS).objective > goal and not trial.advance().failed:
            run = trial
    return run

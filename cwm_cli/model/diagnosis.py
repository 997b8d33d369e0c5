"""What a user should know about a fit before trusting it."""

import numpy as np

from cwm_cli.core.search import DUPLICATE_OVERLAP, History
from cwm_cli.core.shares import overlaps
from cwm_cli.model.model import Model
from cwm_cli.model.observations import Observations
from cwm_cli.spec import Spec

_SAMPLE_ROWS = 2_000
_NAMED = 8


def diagnose(spec: Spec, history: History, model: Model, train: Observations) -> list[str]:
    if model.is_ensemble:
        return []
    warnings = []
    alike = overlaps(model.responsibilities(train.thin(_SAMPLE_ROWS)))
    prior_rows = float(history.design.structure.bayes)
    counts = model.weights * (len(train) + prior_rows * model.clusters) - prior_rows
    if empty := [str(m + 1) for m in np.flatnonzero(counts < 0.9)]:
        warnings.append(f"Empty clusters, with under one row each: {_some(empty)}. Use fewer.")
    twins = np.argwhere(np.triu(alike > DUPLICATE_OVERLAP, 1)) + 1
    if len(twins):
        pairs = _some([f"{a} and {b}" for a, b in twins])
        warnings.append(f"Duplicate clusters, which share the same rows: {pairs}. Use fewer.")
    if not history.converged and spec.fit.iterations is None and not len(twins):
        warnings.append(
            f"EM had not converged after {len(history.objectives) - 1:,} iterations. "
            "Raise `fit.iterations`, or use fewer clusters."
        )
    return warnings


def _some(items: list[str]) -> str:
    more = f" and {len(items) - _NAMED} more" if len(items) > _NAMED else ""
    return ", ".join(items[:_NAMED]) + more

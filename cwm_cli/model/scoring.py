"""How well predictions match what happened."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from cwm_cli.errors import InputError
from cwm_cli.model.observations import Observations
from cwm_cli.model.prediction import Prediction, band

if TYPE_CHECKING:
    from cwm_cli.model.model import Model

Scores = dict[str, float | None]


def score(model: "Model", batches: Iterable[Observations], level: float) -> Scores:
    """Mean scores over the complete rows. Classes have an `accuracy` instead of errors."""
    rows, totals = 0, dict[str, float]()
    for batch in batches:
        known = batch.take(batch.complete)
        rows += len(known)
        for name, values in _row_scores(model, known, level).items():
            totals[name] = totals.get(name, 0.0) + float(values.sum())
    if not rows:
        raise InputError("No row has both the target and every input, so there is none to score.")
    means = {name: total / rows for name, total in totals.items()}
    squared = means.pop("squared", None)
    blank = {"rows": rows, "nll": None, "rmse": squared and squared**0.5, "crps": None}
    return blank | {"level": level, "coverage": None} | means


def _row_scores(model: "Model", known: Observations, level: float) -> dict[str, np.ndarray]:
    prediction, y = Prediction(model, known), known.y
    nll = -prediction.logpdf(y)
    if prediction.classes:
        return {"nll": nll, "accuracy": prediction.probabilities.argmax(axis=1) == y}
    # y is within the band exactly when its CDF is, which needs no search for the band's ends.
    low, high = band(level)
    at = prediction.cdf(y)
    before = prediction.cdf(y - 1) if model.discrete else at
    return {
        "nll": nll,
        "squared": (prediction.mean - y) ** 2,
        "crps": prediction.crps(y),
        "coverage": (at >= low) & (before < high),
    }

"""How well predictions match what happened."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from cwm_cli.errors import InputError
from cwm_cli.model.observations import Observations
from cwm_cli.model.prediction import Prediction

if TYPE_CHECKING:
    from cwm_cli.model.model import Model

Scores = dict[str, float | None]


def score(model: "Model", batches: Iterable[Observations], level: float) -> Scores:
    """Mean scores over the complete rows. Classes have an `accuracy` instead of errors."""
    rows, totals = 0, dict[str, float]()
    for batch in batches:
        known = batch.take(batch.complete)
        rows += len(known)
        for name, values in Prediction(model, known).row_scores(known.y, level).items():
            totals[name] = totals.get(name, 0.0) + float(values.sum())
    if not rows:
        raise InputError("No row has both the target and every input, so there is none to score.")
    means = {name: total / rows for name, total in totals.items()}
    squared = means.pop("squared", None)
    blank = {"rows": rows, "nll": None, "rmse": squared and squared**0.5, "crps": None}
    return blank | {"level": level, "coverage": None} | means

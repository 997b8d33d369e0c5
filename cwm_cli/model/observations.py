"""Rows of data, in the data's own units."""

from dataclasses import dataclass, fields

import numpy as np

from cwm_cli.core.rows import Array, Index


@dataclass(frozen=True)
class Observations:
    """`x` has a column for each of a schema's inputs; `rows` are positions in the data, from 1."""

    x: Array
    y: Array
    rows: np.ndarray
    trials: Array | None = None
    times: Array | None = None
    labels: np.ndarray | None = None
    groups: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def has_inputs(self) -> np.ndarray:
        present = np.asarray(~np.isnan(self.x).any(axis=1))
        return present if self.trials is None else present & ~np.isnan(self.trials)

    @property
    def complete(self) -> np.ndarray:
        return self.has_inputs & ~np.isnan(self.y)

    def take(self, index: Index) -> "Observations":
        if isinstance(index, np.ndarray) and index.dtype == bool and index.all():
            return self
        values = (getattr(self, field.name) for field in fields(self))
        return Observations(*(None if value is None else value[index] for value in values))  # type: ignore[arg-type]

    def thin(self, count: int) -> "Observations":
        """At most `count` rows, evenly spaced."""
        if len(self) <= count:
            return self
        return self.take(np.linspace(0, len(self) - 1, count).round().astype(np.intp))

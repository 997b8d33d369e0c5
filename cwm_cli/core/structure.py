"""What kind of mixture to fit, before any data is seen."""

from dataclasses import dataclass
from math import comb

MOST_TERMS = 400


@dataclass(frozen=True)
class InputType:
    """How one input is distributed within a cluster. A category spans `width` indicator columns."""

    kind: str = "gaussian"
    width: int = 1
    trials: int = 0
    straight: bool = False  # whether it only has a slope, whatever the order


@dataclass(frozen=True)
class Structure:
    inputs: tuple[InputType, ...]
    clusters: int = 1
    order: int = 1
    method: str = "bayes"
    covariance: str = "full"
    family: str = "gaussian"
    link: str | None = None
    classes: int = 0
    # How far apart rows count along each column when clusters are seeded; empty means equally.
    relevance: tuple[float, ...] = ()
    prior_rows: float = 3.0  # how many rows the prior on an input covariance is worth
    correlated: bool = False  # whether the learned prior lets coefficients vary together
    # Skewed columns x become asinh((x − anchor) / width): (column, anchor, width) for each.
    warps: tuple[tuple[int, float, float], ...] = ()

    @property
    def bayes(self) -> bool:
        return self.method == "bayes"

    @property
    def width(self) -> int:
        return sum(kind.width for kind in self.inputs)

    @property
    def spans(self) -> list[tuple[InputType, list[int]]]:
        """Each input with its columns."""
        columns = iter(range(self.width))
        return [(kind, [next(columns) for _ in range(kind.width)]) for kind in self.inputs]

    @property
    def gaussian_columns(self) -> list[int]:
        return [c for kind, columns in self.spans if kind.kind == "gaussian" for c in columns]

    @property
    def straight_columns(self) -> list[int]:
        return [c for kind, columns in self.spans if kind.straight for c in columns]

    @property
    def term_count(self) -> int:
        """The number of coefficients of one local polynomial."""
        straight = len(self.straight_columns)
        return comb(self.width - straight + self.order, self.order) + straight * (self.order > 0)

    @property
    def outputs(self) -> int:
        """The number of polynomials in one local model: one for each class but the first."""
        return max(1, self.classes - 1)

    @property
    def coefficient_count(self) -> int:
        """The number of coefficients of one local model."""
        return self.term_count * self.outputs

"""The predicted distribution of the target, for each row."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from cwm_cli.core.crps import crps
from cwm_cli.core.mixture import Mixture
from cwm_cli.core.rows import Array
from cwm_cli.data import as_table
from cwm_cli.errors import InputError
from cwm_cli.model.blocks import Blocks
from cwm_cli.model.observations import Observations

if TYPE_CHECKING:
    from cwm_cli.model.model import Model

_QUANTILE, _CDF, _CRPS = 40, 10, 300  # their cost, in densities


class Prediction:
    """A mixture for each row. Arrays have one value a row, and NaN where an input is missing."""

    def __init__(self, model: "Model", observations: Observations) -> None:
        self._model = model
        self._observations = observations
        self._blocks = Blocks(model, observations)
        self._present, self._known = self._blocks.present, self._blocks.known

    def __len__(self) -> int:
        return len(self._present)

    def __repr__(self) -> str:
        head = Prediction(self._model, self._observations.take(slice(5))).table()
        return f"Prediction of {self._model.schema.target.name!r} for {len(self):,} rows\n{head}"

    @property
    def mean(self) -> Array:
        """The forecast."""
        return self._moments[0]

    @property
    def variance(self) -> Array:
        return self._moments[1]

    @property
    def sd(self) -> Array:
        """The standard deviation of the forecast's error."""
        return np.sqrt(self.variance)

    def quantile(self, p: float | Sequence[float] | Array) -> Array:
        """The exact quantile for a probability; for several, an array (probabilities, rows)."""
        levels = [checked_probability(level) for level in np.ravel(p)]
        if not levels:
            return np.empty((0, len(self)))
        found = self._blocks.gather(
            lambda mixture, *_: mixture.quantiles(levels), len(levels), _QUANTILE * len(levels)
        )
        return found if np.ndim(p) else found[0]

    def interval(self, level: float = 0.9) -> tuple[Array, Array]:
        """The central band that holds this probability."""
        lower, upper = self.quantile(band(level))
        return lower, upper

    def cdf(self, y: ArrayLike) -> Array:
        """P(target ≤ y). `y` broadcasts against the rows, which are its last axis."""
        return self._at(
            y, _CDF, lambda mixture, at: np.where(np.isinf(at), at > 0, mixture.cdf(at))
        )

    def logpdf(self, y: ArrayLike) -> Array:
        """The log density in the target's units, or the log probability of a count or class."""
        return self._at(
            y, 1, lambda mixture, at: np.where(np.isinf(at), -np.inf, mixture.logpdf(at))
        )

    def crps(self, y: ArrayLike) -> Array:
        """The continuous ranked probability score of one `y` a row; lower is better."""
        return self._at(
            y, _CRPS, lambda mixture, values: np.array([crps(mixture, v) for v in values])
        )

    def sample(self, count: int, seed: int | Sequence[int] = 0) -> Array:
        """Draws of the target, (count, rows). A class is its index in `classes`."""

        def draw(mixture: Mixture, _: Array, start: int) -> Array:
            return mixture.sample(count, np.random.default_rng([*np.ravel(seed), start]))

        return self._blocks.gather(draw, count, count)

    @property
    def classes(self) -> tuple[str, ...]:
        """The target's classes; empty for a number."""
        return self._model.schema.target.levels

    @cached_property
    def probabilities(self) -> Array:
        """(rows, classes)."""
        return np.exp(self.logpdf(np.arange(len(self.classes), dtype=float)[:, None])).T

    @cached_property
    def cluster(self) -> np.ndarray:
        """The cluster with the highest gate, from 1; 0 where an input is missing."""
        found = np.zeros(len(self), int)
        encode, leader, x = self._model.schema.encode, self._model.leader, self._known.x
        best = [leader.log_densities(encode(x[b])).argmax(axis=0) for b in self._blocks.slices]
        found[self._present] = np.concatenate(best) + 1 if best else 0
        return found

    @cached_property
    def extrapolating(self) -> np.ndarray:
        """Whether an input is outside its training range, or is an unseen category."""
        flags = np.zeros(len(self), bool)
        flags[self._present] = self._model.schema.extrapolating(self._known.x)
        return flags

    def table(self, level: float = 0.9, quantiles: Sequence[float] = ()) -> pl.DataFrame:
        """The columns that `cwm predict` writes."""
        results = list(self.results(level, quantiles).items())
        missing = np.flatnonzero(~self._present)
        flags = {"cluster": self.cluster, "extrapolating": self.extrapolating}
        results[5:5] = [(name, pl.Series(v).scatter(missing, None)) for name, v in flags.items()]
        return pl.DataFrame(dict(results)).fill_nan(None)

    def results(self, level: float, quantiles: Sequence[float] = ()) -> dict[str, Any]:
        """The forecast, its error and band, any `quantiles`, and any classes' probabilities."""
        levels = [*band(level), *map(checked_probability, quantiles)]
        if self.classes:
            values = np.full((2 + len(levels), len(self)), np.nan)
            values[0] = np.where(self._present, self.probabilities.argmax(axis=1), np.nan)
        else:
            values = self._blocks.gather(
                lambda mixture, *_: np.array([*mixture.moments, *mixture.quantiles(levels)]),
                2 + len(levels),
                _QUANTILE * len(levels),
            )
        names = ["lower", "upper", *(f"q{p:.12g}" for p in quantiles)]
        return {
            "forecast": self._model.schema.target.cells(values[0]) if self.classes else values[0],
            "error_variance": values[1],
            "error_sd": np.sqrt(values[1]),
            **dict(zip(names, values[2:], strict=True)),
            **{f"p_{name}": self.probabilities[:, k] for k, name in enumerate(self.classes)},
        }

    def row_scores(self, y: Array, level: float) -> dict[str, Array]:
        """Each row's part in the scores of `Model.score`."""
        if self.classes:
            return {"nll": -self.logpdf(y), "accuracy": self.probabilities.argmax(axis=1) == y}
        low, high = band(level)

        def compute(mixture: Mixture, values: Array, _: int) -> Array:
            y = values[0]
            # y is within the band exactly when its CDF is, which needs no search for the band.
            at = mixture.cdf(y)
            before = at - mixture.density(y) if mixture.components.discrete else at
            squared, held = (mixture.moments[0] - y) ** 2, (at >= low) & (before < high)
            return np.array([-mixture.logpdf(y), squared, crps(mixture, y), held])

        found = self._blocks.gather(compute, 4, _CRPS, y[None])
        return dict(zip(("nll", "squared", "crps", "coverage"), found, strict=True))

    @cached_property
    def _moments(self) -> Array:
        return self._blocks.gather(lambda mixture, *_: np.array(mixture.moments), 2, 1)

    def _at(self, y: ArrayLike, work: float, compute: Callable[[Mixture, Array], Array]) -> Array:
        values = np.asarray(y)
        if self.classes and values.dtype.kind not in "fiu":
            target = self._model.schema.target
            values = target.read(as_table({target.name: values.ravel()})).reshape(values.shape)
        if values.ndim and values.shape[-1] not in (1, len(self)):
            raise InputError(f"There are {values.shape[-1]:,} values of y for {len(self):,} rows.")
        shape = (*values.shape[:-1], len(self))
        depth = int(np.prod(shape[:-1]))
        known = np.broadcast_to(values.astype(float), shape).reshape(depth, len(self))
        found = self._blocks.gather(
            lambda mixture, values, _: compute(mixture, values), depth, work * depth, known
        )
        return np.where(np.isnan(values.astype(float)), np.nan, found.reshape(shape))


def band(level: float) -> tuple[float, float]:
    """The probabilities below the ends of a central band."""
    tail = (1 - checked_probability(level)) / 2
    return tail, 1 - tail


def checked_probability(p: float) -> float:
    if not 1e-12 < p < 1 - 1e-12:
        raise InputError(f"A probability must be between 0 and 1, such as 0.9; found {p:g}.")
    return float(p)

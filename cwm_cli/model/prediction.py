"""The predicted distribution of the target, for each row."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from cwm_cli.core.crps import crps
from cwm_cli.core.mixture import Mixture
from cwm_cli.core.parallel import cores, map_threads, numerics
from cwm_cli.core.rows import Array, blocks
from cwm_cli.data import as_table
from cwm_cli.errors import InputError
from cwm_cli.model.observations import Observations

if TYPE_CHECKING:
    from cwm_cli.model.model import Model

_BLOCK_COMPONENTS, _FEWEST_ROWS = 65_536, 500


class Prediction:
    """A mixture for each row. Arrays have one value a row, and NaN where an input is missing.

    Rows are worked through in blocks, so memory does not grow with rows × clusters.
    """

    def __init__(self, model: "Model", observations: Observations) -> None:
        self._model = model
        self._observations = observations
        self._present = observations.has_inputs
        self._known = observations.take(self._present)
        size = max(_FEWEST_ROWS, _BLOCK_COMPONENTS // model.predictor.component_count)
        self._blocks = blocks(len(self._known), min(size, 8 * model.leader.design.chunk_rows))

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
        found = self._each(lambda mixture, _: mixture.quantiles(levels), len(levels))
        return found if np.ndim(p) else found[0]

    def interval(self, level: float = 0.9) -> tuple[Array, Array]:
        """The central band that holds this probability."""
        lower, upper = self.quantile(band(level))
        return lower, upper

    def cdf(self, y: ArrayLike) -> Array:
        """P(target ≤ y). `y` broadcasts against the rows, which are its last axis."""
        return self._at(y, lambda mixture, values: mixture.cdf(values))

    def logpdf(self, y: ArrayLike) -> Array:
        """The log density in the target's units, or the log probability of a count or class."""
        return self._at(y, lambda mixture, values: mixture.logpdf(values))

    def crps(self, y: ArrayLike) -> Array:
        """The continuous ranked probability score of one `y` a row; lower is better."""
        return self._at(y, lambda mixture, values: np.array([crps(mixture, v) for v in values]))

    def sample(self, count: int, seed: int | Sequence[int] = 0) -> Array:
        """Draws of the target, (count, rows). A class is its index in `classes`."""
        return self._each(
            lambda mixture, block: mixture.sample(
                count, np.random.default_rng([*np.ravel(seed), block.start])
            ),
            count,
        )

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
        best = [self._model.gates(self._known.x[block]).argmax(axis=0) for block in self._blocks]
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
            values = self._each(
                lambda mixture, _: np.array([*mixture.moments, *mixture.quantiles(levels)]),
                2 + len(levels),
            )
        names = ["lower", "upper", *(f"q{p:.12g}" for p in quantiles)]
        return {
            "forecast": self._model.schema.target.cells(values[0]) if self.classes else values[0],
            "error_variance": values[1],
            "error_sd": np.sqrt(values[1]),
            **dict(zip(names, values[2:], strict=True)),
            **{f"p_{name}": self.probabilities[:, k] for k, name in enumerate(self.classes)},
        }

    @cached_property
    def _moments(self) -> Array:
        return self._each(lambda mixture, _: np.array(mixture.moments), 2)

    @cached_property
    def _first(self) -> Mixture:
        return self._model.mixture(self._known.take(self._blocks[0]))

    def _each(self, compute: Callable[[Mixture, slice], Array], depth: int) -> Array:
        """Gather `compute`'s (depth, block's rows) over all blocks."""
        known = np.empty((depth, len(self._known)))

        def work(block: slice) -> None:
            mixture = self._model.mixture(self._known.take(block)) if block.start else self._first
            known[:, block] = compute(mixture, block)

        with numerics():
            list(map_threads(work, self._blocks, cores()))
        if self._present.all():
            return known
        full = np.full((depth, len(self)), np.nan)
        full[:, self._present] = known
        return full

    def _at(self, y: ArrayLike, compute: Callable[[Mixture, Array], Array]) -> Array:
        values = np.asarray(y)
        if self.classes and values.dtype.kind not in "fiu":
            target = self._model.schema.target
            values = target.read(as_table({target.name: values.ravel()})).reshape(values.shape)
        if values.ndim and values.shape[-1] not in (1, len(self)):
            raise InputError(f"There are {values.shape[-1]:,} values of y for {len(self):,} rows.")
        shape = (*values.shape[:-1], len(self))
        depth = int(np.prod(shape[:-1]))
        known = np.broadcast_to(values.astype(float), shape).reshape(depth, len(self))
        if not self._present.all():
            known = known[:, self._present]
        found = self._each(lambda mixture, block: compute(mixture, known[:, block]), depth)
        return np.where(np.isnan(values.astype(float)), np.nan, found.reshape(shape))


def band(level: float) -> tuple[float, float]:
    """The probabilities below the ends of a central band."""
    tail = (1 - checked_probability(level)) / 2
    return tail, 1 - tail


def checked_probability(p: float) -> float:
    if not 1e-12 < p < 1 - 1e-12:
        raise InputError(f"A probability must be between 0 and 1, such as 0.9; found {p:g}.")
    return float(p)

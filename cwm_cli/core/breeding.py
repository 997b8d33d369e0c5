"""The candidates of an ensemble: a spread of first guesses, then variations on what works."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cwm_cli.core.relevance import LEAST_RELEVANCE
from cwm_cli.core.rows import Array
from cwm_cli.core.structure import Structure
from cwm_cli.core.warping import Warp

_COVARIANCES = ("full", "tied-full", "diagonal", "tied-diagonal")
_MOST_CLUSTERS = 256
_MOST_CURVED_TERMS = 58  # beyond it, the less relevant inputs keep only a slope
_MOST_POSTERIOR_VALUES = 130_000  # clusters × terms², which is most of a saved model


@dataclass(frozen=True)
class Breeder:
    base: Structure
    orders: Sequence[int]
    rows: int
    relevance: Array
    warps: tuple[Warp, ...]

    def founders(self) -> list[Structure]:
        few, first = round(self.rows ** (1 / 3) / 1.5), self.orders[0]
        second, last = self.orders[min(1, len(self.orders) - 1)], self.orders[-1]
        guesses = [
            self._guess(first, 1, 0),
            self._guess(first, few, 1),
            self._guess(second, few, 1),
            self._guess(first, None, 0.5),
            self._guess(second, None, 0.25, "tied-full", correlated=True),
            self._guess(first, None, 0, "tied-full", correlated=True),
            self._guess(first, None, 0.25, "diagonal", prior_rows=0.3),
            self._guess(last, few, 1),
        ]
        return list(dict.fromkeys(guesses))

    def vary(self, parent: Structure, rng: np.random.Generator) -> Structure:
        """The parent with a few traits changed, and its inputs' relevance nudged."""
        relevance = np.array(parent.relevance)
        sharpening = rng.choice([-0.25, 0, 0, 0.25])
        nudge = np.exp(rng.choice([0.1, 0.4]) * rng.standard_normal(len(relevance)))
        size = parent.clusters * rng.choice([0.6, 0.8, 1, 1.3, 1.8])
        child = replace(parent, relevance=_shares(relevance * self.relevance**sharpening * nudge))
        traits: dict[str, Sequence] = {
            "order": self.orders,
            "covariance": self._covariances,
            "correlated": (False, self.base.bayes),
            "prior_rows": (0.3, 3.0),
            "warps": ((), self.warps),
        }
        for name, options in traits.items():
            if rng.random() < 0.25:
                child = replace(child, **{name: options[int(rng.integers(len(options)))]})
        return self._sized(
            child, round(size * np.sqrt(parent.term_count / self._curved(child).term_count))
        )

    @property
    def _covariances(self) -> tuple[str, ...]:
        """A user's choice of anything but the default is kept."""
        return _COVARIANCES if self.base.covariance == "full" else (self.base.covariance,)

    def _guess(
        self,
        order: int,
        clusters: int | None,
        sharpness: float,
        covariance: str = "full",
        correlated: bool = False,
        prior_rows: float = 3.0,
    ) -> Structure:
        """Without a size, about as many clusters as the rows can feed."""
        structure = replace(
            self.base,
            order=order,
            covariance=covariance if covariance in self._covariances else self.base.covariance,
            correlated=correlated and self.base.bayes,
            prior_rows=prior_rows,
            relevance=_shares(self.relevance**sharpness),
            warps=self.warps,
        )
        fed = self.rows / (self._curved(structure).term_count + 5) / (1 + self.rows / 4_000)
        return self._sized(structure, clusters or round(min(fed, 6**self.base.width)))

    def _sized(self, structure: Structure, clusters: int) -> Structure:
        structure = self._curved(structure)
        terms = structure.coefficient_count
        most = min(_MOST_CLUSTERS, self.rows // 4, _MOST_POSTERIOR_VALUES // terms**2)
        return replace(structure, clusters=max(1, min(clusters, most)))

    def _curved(self, structure: Structure) -> Structure:
        """Higher powers go to as many of the most relevant inputs as there is room for."""
        inputs = list(self.base.inputs)
        strengths = [self.relevance[columns].max() for _, columns in self.base.spans]
        room = max(_MOST_CURVED_TERMS / structure.outputs, 1.5 * structure.width + 10)
        for weakest in np.argsort(strengths)[:-1]:
            if replace(structure, inputs=tuple(inputs)).term_count <= room:
                break
            inputs[weakest] = replace(inputs[weakest], straight=True)
        return replace(structure, inputs=tuple(inputs))


def _shares(relevance: Array) -> tuple[float, ...]:
    return tuple(np.maximum(relevance / relevance.max(), LEAST_RELEVANCE).tolist())

"""Classes, numbered from 0. Each but the first has a polynomial for its log odds against it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cwm_cli.core.distributions import Distribution
from cwm_cli.core.families.generalised import Derivatives, Differentiate, Generalised
from cwm_cli.core.part import Params, View
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.scaling import Scaling
from cwm_cli.core.structure import Structure

_LEAST_LOG = -100.0  # of a chance


@dataclass(frozen=True)
class Classes(Distribution):
    chances: Array  # with the classes along an extra first axis
    discrete = True

    def _expect(self, value: Callable[[int], Array | int]) -> Array:
        return np.sum([chance * value(k) for k, chance in enumerate(self.chances)], axis=0)

    def moments(self) -> tuple[Array, Array]:
        mean = self._expect(lambda k: k)
        return mean, self._expect(lambda k: (k - mean) ** 2)

    def logpdf(self, y: Array) -> Array:
        return np.log(self._expect(lambda k: y == k))

    def cdf(self, y: Array) -> Array:
        return self._expect(lambda k: y >= k)

    def sample(self, rng: np.random.Generator) -> Array:
        below = self.chances[:-1].cumsum(axis=0) < rng.random(self.chances.shape[1:])
        return below.sum(axis=0).astype(float)


class Multinomial(Generalised):
    discrete = True

    def __init__(self, structure: Structure, scaling: Scaling) -> None:
        self.outputs = structure.classes - 1
        super().__init__(structure, scaling)

    def score(self, params: Params, eta: Array, rows: Rows) -> tuple[Array, Differentiate]:
        observed = (rows.y == np.arange(1, self.outputs + 1)[:, None]).astype(float)
        scores = np.einsum("mkn,kn->mn", eta, observed)
        chances, log_first = _softmax(eta)
        scores += log_first

        def differentiate(weights: Array) -> Derivatives:
            weighted = chances * -weights[:, None]
            curvature = np.empty((self.clusters, self.entries.max() + 1, len(rows)))
            for k, first in enumerate(self.entries.diagonal()):
                line = curvature[:, first : first + self.outputs - k]
                np.multiply(weighted[:, k, None], chances[:, k:], out=line)
                line[:, 0] -= (1 + 1e-14) * weighted[:, k]
            gradient = np.multiply(observed, weights[:, None], out=chances)
            gradient += weighted
            return Derivatives(gradient, curvature)

        return scores.clip(_LEAST_LOG, 0, out=scores), differentiate

    def predict(self, params: Params, view: View) -> Classes:
        others, log_first = _softmax(self.eta(params, view.terms))
        first = np.exp(np.maximum(log_first, _LEAST_LOG))
        return Classes(np.concatenate([first[None], others.swapaxes(0, 1)]))


def _softmax(eta: Array) -> tuple[Array, Array]:
    """The later classes' chances, in place of η, and the log of the first one's."""
    top = np.maximum.reduce(eta, axis=1, initial=0)
    eta -= top[:, None]
    chances = np.exp(eta.clip(_LEAST_LOG, 0, out=eta), out=eta)
    total = np.add.reduce(chances, axis=1) + np.exp(np.negative(top, out=top))
    chances /= total[:, None]
    return chances, top - np.log(total)

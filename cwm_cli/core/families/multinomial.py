"""Classes, numbered from 0. Each but the first has a polynomial for its log odds against it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from cwm_cli.core.distributions import Distribution
from cwm_cli.core.families.generalised import Derivatives, Generalised
from cwm_cli.core.part import Params, View
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.scaling import Scaling
from cwm_cli.core.structure import Structure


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

    def score(
        self, params: Params, eta: Array, rows: Rows
    ) -> tuple[Array, Callable[[], Derivatives]]:
        log_chances = _log_chances(eta)
        observed = rows.y == np.arange(self.outputs + 1)[:, None]

        def differentiate() -> Derivatives:
            chances = np.exp(log_chances[:, 1:])
            curvature = chances[:, None] * (np.eye(self.outputs)[:, :, None] - chances[:, :, None])
            return Derivatives(
                observed[1:] - chances, curvature + 1e-14 * np.eye(self.outputs)[..., None]
            )

        return (log_chances * observed).sum(axis=1), differentiate

    def predict(self, params: Params, view: View) -> Classes:
        return Classes(np.exp(_log_chances(self.eta(params, view.terms))).swapaxes(0, 1))


def _log_chances(eta: Array) -> Array:
    odds = np.concatenate([np.zeros_like(eta[:, :1]), eta], axis=1)
    return np.maximum(log_softmax(odds, axis=1), -100)

"""Many mixtures that predict together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from cwm_cli.core.cluster_model import ClusterModel
from cwm_cli.core.distributions import StudentT
from cwm_cli.core.mixture import Mixture
from cwm_cli.core.rows import Array, Rows

_DISSENT = 4.0  # standard deviations from the median forecast, at which a mixture's say is halved
LEAST_GATE = 1e-3  # the other members cover what so small a gate would add


@dataclass(frozen=True)
class Calibration:
    """An average of mixtures is too wide, since its mean is better than any of theirs.

    At each row, a mixture's weight is multiplied by its variance to the power −`trust`. Its mean's
    distance from the common mean is multiplied by `between`, its clusters' distances from its own
    mean by `within`, and their scales by `stretch`.
    """

    trust: float = 0.0
    between: float = 1.0
    within: float = 1.0
    stretch: float = 1.0


class Pool:
    """Several mixtures for the same rows, ready to be weighted into one."""

    def __init__(self, mixtures: Sequence[Mixture]) -> None:
        self.shape = len(mixtures[0].counts), len(mixtures)
        by_row = np.arange(np.prod(self.shape)).reshape(self.shape[::-1]).T.ravel()
        self.each = Mixture.join(mixtures).take(by_row)

    def mix(self, weights: Array, calibration: Calibration) -> Mixture:
        each, components = self.each, self.each.components
        means, variances = (moment.reshape(self.shape) for moment in each.moments)
        shares = weights * (
            _credit(means, variances, calibration.trust) if calibration.trust else 1
        )
        shares = np.broadcast_to(shares / shares.sum(axis=-1, keepdims=True), self.shape)
        if calibration != Calibration():
            t = cast(StudentT, components)
            apart = means - np.vecdot(shares, means)[:, None]
            shift = (calibration.within - 1) * (t.location - each.spread(means.ravel()))
            shift += each.spread((calibration.between - 1) * apart.ravel())
            components = t.moved(shift, calibration.stretch)
        counts = each.counts.reshape(self.shape).sum(axis=1)
        return Mixture(counts, each.weights * each.spread(shares.ravel()), components)


def _credit(means: Array, variances: Array, trust: float) -> Array:
    """Less for a mixture that is unsure or far from the rest, as a polynomial gone astray is."""
    usual_mean, usual_variance = np.median([means, variances], axis=2, keepdims=True)
    dissent = (means - usual_mean) ** 2 / (_DISSENT**2 * usual_variance)
    return (usual_variance / variances) ** trust / (1 + dissent**2)


@dataclass(frozen=True)
class Member:
    """One structure, fitted to several parts of the data; its fits share its weight."""

    fits: tuple[ClusterModel, ...]
    weight: float
    temperature: float = 1.0

    def predict(self, rows: Rows) -> list[Mixture]:
        features = self.fits[0].design.features(rows)
        return [fit.mix(rows, features, self.temperature, LEAST_GATE) for fit in self.fits]


@dataclass(frozen=True)
class Ensemble:
    members: tuple[Member, ...]
    calibration: Calibration

    @property
    def leader(self) -> ClusterModel:
        return self.members[0].fits[0]

    @property
    def component_count(self) -> int:
        """Roughly how many components a row's prediction has."""
        return sum(min(fit.component_count, 6) for member in self.members for fit in member.fits)

    def predict(self, rows: Rows) -> Mixture:
        pool = Pool([mixture for member in self.members for mixture in member.predict(rows)])
        weights = np.array([m.weight / len(m.fits) for m in self.members for _ in m.fits])
        return pool.mix(weights, self.calibration)

"""Several mixtures that predict together."""

from dataclasses import dataclass

from cwm_cli.core.cluster_model import ClusterModel
from cwm_cli.core.design import normalise
from cwm_cli.core.mixture import Mixture
from cwm_cli.core.rows import Rows


@dataclass(frozen=True)
class Member:
    fits: tuple[ClusterModel, ...]
    weight: float
    temperature: float = 1.0


@dataclass(frozen=True)
class Calibration:
    stretch: float = 1.0


@dataclass(frozen=True)
class Ensemble:
    members: tuple[Member, ...]
    calibration: Calibration = Calibration()

    @property
    def leader(self) -> ClusterModel:
        return self.members[0].fits[0]

    @property
    def component_count(self) -> int:
        return sum(member.fits[0].component_count for member in self.members)

    def predict(self, rows: Rows) -> Mixture:
        pieces = []
        for member in self.members:
            scores, components = member.fits[0].local(rows)
            pieces.append((member.weight * normalise(scores / member.temperature)[0], components))
        return Mixture.of(pieces)

"""Generalised linear models: the mean is a link's inverse of the polynomial."""

from abc import abstractmethod

import numpy as np

from cwm_cli.core.families.generalised import Derivatives, Differentiate, Generalised
from cwm_cli.core.families.links import LINKS
from cwm_cli.core.monomials import TARGET
from cwm_cli.core.part import Params, View
from cwm_cli.core.rows import Array, Rows
from cwm_cli.core.scaling import Scaling
from cwm_cli.core.structure import Structure


class Linked(Generalised):
    """A family is written for its `usual_link`; other links follow by the chain rule."""

    usual_link = "log"
    reach = 70.0  # how far from its typical value η may go under the usual link

    def __init__(self, structure: Structure, scaling: Scaling) -> None:
        self.link, self.usual = LINKS[structure.link or self.usual_link], LINKS[self.usual_link]
        super().__init__(structure, scaling)
        middle = self.usual.value(self.typical_mean())
        self.bounds = middle - self.reach, middle + self.reach

    @abstractmethod
    def usual_score(self, params: Params, eta: Array, rows: Rows) -> tuple[Array, Differentiate]:
        """As `score` under the usual link, but all arrays are (clusters, rows)."""

    def typical_mean(self) -> Array:
        return np.array(self.scaling.center[TARGET] or 0.01)

    def typical_value(self) -> tuple[float, float]:
        value = float(self.link.value(self.typical_mean()))
        return value, value if self.link.has_units else 1.0

    def mean(self, params: Params, view: View) -> Array:
        return self.usual.mean(self._as_usual(self.eta(params, view.terms)[:, 0]))

    def _as_usual(self, eta: Array) -> Array:
        usual = eta if self.link is self.usual else self.usual.value(self.link.mean(eta))
        return usual.clip(*self.bounds, out=usual)

    def score(self, params: Params, eta: Array, rows: Rows) -> tuple[Array, Differentiate]:
        usual, chain = self._as_usual(eta[:, 0]), None
        if self.link is not self.usual:
            mean = self.usual.mean(usual)
            chain = self.link.slope(eta[:, 0], mean) / self.usual.slope(usual, mean)
        scores, in_usual = self.usual_score(params, usual, rows)

        def differentiate(weights: Array) -> Derivatives:
            gradient, curvature, statistics = in_usual(weights)
            if chain is not None:
                gradient, curvature = gradient * chain, curvature * chain**2
            return Derivatives(gradient[:, None], curvature[:, None], statistics)

        return scores, differentiate

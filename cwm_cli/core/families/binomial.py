"""Successes out of a number of trials; two classes are one trial."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from cwm_cli.core.distributions import Distribution, is_count, log_choose
from cwm_cli.core.families.generalised import Derivatives, Differentiate
from cwm_cli.core.families.linked import Linked
from cwm_cli.core.part import Params, View
from cwm_cli.core.rows import Array, Rows


@dataclass(frozen=True)
class Successes(Distribution):
    chance: Array
    trials: Array
    discrete = True

    def moments(self) -> tuple[Array, Array]:
        mean = self.trials * self.chance
        return mean, mean * (1 - self.chance)

    def logpdf(self, y: Array) -> Array:
        possible = is_count(y) & (y <= self.trials)
        y = np.where(possible, y, 0)
        log_chance = y * np.log(self.chance) + (self.trials - y) * np.log1p(-self.chance)
        return np.where(possible, log_choose(self.trials, y) + log_chance, -np.inf)

    def cdf(self, y: Array) -> Array:
        inside = betainc(self.trials - np.floor(y), np.floor(y) + 1, 1 - self.chance)
        return np.where(y < 0, 0.0, np.where(y >= self.trials, 1.0, inside))

    def sample(self, rng: np.random.Generator) -> Array:
        return rng.binomial(self.trials.astype(np.int64), self.chance).astype(float)


class Binomial(Linked):
    discrete = True
    usual_link = "logit"
    reach = 32.0  # chances stay 1e-14 from 0 and 1

    @classmethod
    def accepts(cls, rows: Rows) -> tuple[np.ndarray, str]:
        wanted = "0 or 1, unless `data.trials` names the column of trials"
        if rows.trials is not None:
            wanted = "a whole number from 0 to its row's trials"
        return is_count(rows.y) & (rows.y <= _trials(rows)), wanted

    def typical_mean(self) -> Array:
        return np.array(0.5)

    def typical_value(self) -> tuple[float, float]:
        return 0.0, 1.0

    def constant(self, rows: Rows) -> Array | float:
        return 0.0 if rows.trials is None else log_choose(rows.trials, rows.y)

    def usual_score(self, params: Params, eta: Array, rows: Rows) -> tuple[Array, Differentiate]:
        odds = np.exp(eta)
        eta *= rows.y
        eta -= _for_all_trials(np.log1p(odds), rows)

        def differentiate(weights: Array) -> Derivatives:
            total = odds + 1
            expected = _for_all_trials(np.divide(odds, total, out=odds), rows)
            residual = np.subtract(rows.y, expected, out=eta)
            residual *= weights
            expected *= weights
            expected /= total
            return Derivatives(residual, expected)

        return eta, differentiate

    def predict(self, params: Params, view: View) -> Successes:
        return Successes(self.mean(params, view), _trials(view.rows))


def _trials(rows: Rows) -> Array:
    return np.ones(1) if rows.trials is None else rows.trials


def _for_all_trials(values: Array, rows: Rows) -> Array:
    return values if rows.trials is None else np.multiply(values, rows.trials, out=values)

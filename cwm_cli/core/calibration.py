"""Making an ensemble's bands as wide as its out-of-fold errors, and no wider."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from cwm_cli.core.design import Design
from cwm_cli.core.ensemble import Calibration, Pool
from cwm_cli.core.monomials import TARGET
from cwm_cli.core.rows import Array
from cwm_cli.core.validation import Validator

# Some trust is always kept, so that a member that is lost outside the data loses its say there.
_BOUNDS = [(0.5, 1.5), (0, 1), (0, 1.1), (0.4, 2)]  # trust, between, within, stretch
_FEWEST_ROWS = 30
_LEVEL = 0.9


def calibrate(pool: Pool, weights: Array, validator: Validator, design: Design) -> Calibration:
    """The likeliest calibration, then stretched until the 90% band holds its share."""
    y, scaling = validator.y, design.scaling
    if not design.family.standardised:
        return Calibration()
    if len(y) < _FEWEST_ROWS:
        return Calibration(trust=_BOUNDS[0][0])
    shift = float(np.log(scaling.scale[TARGET]))  # so that the search stops alike in any units

    def loss(values: Array) -> float:
        calibration = Calibration(*values.tolist())
        return float(validator.losses(pool.mix(weights, calibration)).mean()) - shift

    options = {"maxiter": 8, "ftol": 1e-4, "eps": 1e-5}
    found = minimize(loss, [0.7, 0.8, 0.8, 0.9], method="L-BFGS-B", bounds=_BOUNDS, options=options)
    likeliest = Calibration(*found.x.tolist())
    low, high = likeliest.stretch / 1.6, likeliest.stretch * 1.6
    for _ in range(6):
        middle = replace(likeliest, stretch=float(np.sqrt(low * high)))
        held = (np.abs(pool.mix(weights, middle).cdf(y) - 0.5) < _LEVEL / 2).mean()
        low, high = (middle.stretch, high) if held < _LEVEL else (low, middle.stretch)
    return middle

"""Linear algebra that tolerates redundant terms."""

import numpy as np

from cwm_cli.core.rows import Array


def damped_solve(matrix: Array, rows: Array) -> Array:
    """Solve step·matrix = rows for row vectors, leaving undetermined directions almost still."""
    damping = 1e-13 * matrix + 1e-30 * matrix[:, :1, :1] + 1e-300
    return np.linalg.solve(matrix + np.eye(matrix.shape[-1]) * damping, rows.mT).mT

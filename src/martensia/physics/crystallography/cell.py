"""The deformation that takes the B2 cell to the martensite cell."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def cell_deformation(
    a0: ArrayLike, a: ArrayLike, b: ArrayLike, c: ArrayLike, beta: ArrayLike
) -> NDArray[np.float64]:
    """F (..., 3, 3) in the B2 frame [100], [011], [0-11]; b is the unique axis, β in degrees."""
    a0, a, b, c, angle = np.broadcast_arrays(a0, a, b, c, np.radians(beta))
    diagonal = np.sqrt(2) * a0
    deformation = np.zeros((*a0.shape, 3, 3))
    deformation[..., 0, 0] = a / a0
    deformation[..., 1, 1] = b / diagonal
    deformation[..., 0, 2] = c * np.cos(angle) / diagonal
    deformation[..., 2, 2] = c * np.sin(angle) / diagonal
    return deformation


def principal_stretches(
    a0: ArrayLike, a: ArrayLike, b: ArrayLike, c: ArrayLike, beta: ArrayLike
) -> NDArray[np.float64]:
    """λ1 ≤ λ2 ≤ λ3, shape (..., 3)."""
    return np.linalg.svdvals(cell_deformation(a0, a, b, c, beta))[..., ::-1].astype(float)

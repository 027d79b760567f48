"""The strain that the transformation can give and take back, in a crystal and in a polycrystal."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import null_space
from scipy.spatial import ConvexHull

from martensia.physics.crystallography.variants import Array

_SPHERE_POINTS = 4000
_PAIRS = np.einsum("ik,jl->ijkl", np.eye(3), np.eye(3))
_NOT_DEVIATORIC = np.vstack([(_PAIRS - _PAIRS.mT).reshape(9, 9), np.eye(3).ravel()])
# An orthonormal basis (9, 5) of the symmetric tensors that have no trace.
_DEVIATORS = null_space(_NOT_DEVIATORIC)


def strain_along(deformations: Array, directions: ArrayLike) -> tuple[Array, Array]:
    """The largest and smallest |F e| − 1 over `deformations`, for each of `directions` (..., 3)."""
    vectors = np.asarray(directions, float)
    squares = np.einsum("...i,vij,...j->...v", vectors, deformations.mT @ deformations, vectors)
    strains = np.sqrt(squares / (vectors**2).sum(axis=-1, keepdims=True)) - 1
    return strains.max(axis=-1), strains.min(axis=-1)


def sachs_strain(deformations: Array) -> tuple[float, float]:
    """Tension and compression if each grain of a random polycrystal ignores its neighbours."""
    index = np.arange(_SPHERE_POINTS)
    height = (index + 0.5) / _SPHERE_POINTS
    radius, angle = np.sqrt(1 - height**2), index * np.pi * (3 - np.sqrt(5))
    spiral = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), height])
    tension, compression = strain_along(deformations, spiral)
    return float(tension.mean()), float(compression.mean())


def taylor_strain(variants: Array) -> tuple[float, float]:
    """The largest uniaxial strains at constant volume that a grain of any orientation can follow.

    In small strains, a grain follows any mixture of its variants: their convex hull.
    """
    corners = variants.reshape(-1, 9) @ _DEVIATORS
    if np.linalg.matrix_rank(corners, tol=1e-7) < _DEVIATORS.shape[1]:
        return 0.0, 0.0
    facets = ConvexHull(corners).equations
    # The strain ε (3 e ⊗ e − I) / 2 reaches a facet soonest along an eigenvector of its normal.
    rates = 1.5 * np.linalg.eigvalsh((facets[:, :-1] @ _DEVIATORS.T).reshape(-1, 3, 3))
    distances = -facets[:, -1]
    return float((distances / rates[:, -1]).min()), float((distances / rates[:, 0]).max())

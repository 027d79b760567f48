"""Random tensor fields on the unit cell, after Bhattacharya et al., arXiv 2306.12006.

A seed fixes a function of position, which any grid samples at the centres of its pixels.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from martensia.errors import MartensiaError
from martensia.physics.cell.medium import grid_of
from martensia.physics.checks import whole

Seed = int | Sequence[int]

_WAVES = np.arange(1, 5)
# Extremes are taken on this grid, so that they do not depend on the one asked for.
_EXTREMES_GRID = (128, 128)


def smooth_cell(shape: Sequence[int], seed: Seed) -> np.ndarray:
    """(nx, ny, 2, 2), with eigenvalues exp(fⱼ / max|fⱼ|) of two random Fourier series.

    The first eigenvector lies along (v₃, v₄), with vⱼ = exp(fⱼ / max fⱼ). The published fifth
    series only scales the second eigenvector, so it is not drawn.
    """
    grid = _checked(shape, dimensions=(2,))
    amplitudes = np.random.default_rng(seed).standard_normal((2, 4, len(_WAVES), len(_WAVES)))
    # Each series is odd about the origin, so that max f = max |f|.
    extremes = _series(amplitudes, _EXTREMES_GRID).max(axis=(1, 2), keepdims=True)
    first, second, along_x, along_y = np.exp(_series(amplitudes / extremes, grid))
    excess = (first - second) / (along_x**2 + along_y**2)
    xy = excess * along_x * along_y
    entries = [second + excess * along_x**2, xy, xy, second + excess * along_y**2]
    return np.stack(entries, axis=-1).reshape(*grid, 2, 2)


def voronoi_cell(
    shape: Sequence[int], seed: Seed, *, isotropic: bool = False, grains: int = 5
) -> np.ndarray:
    """(nx, ny[, nz], d, d): periodic grains, uniformly oriented, with eigenvalues in [1/e, e]."""
    grid = _checked(shape, dimensions=(2, 3))
    dimension, random = len(grid), np.random.default_rng(seed)
    sites = random.random((whole("grains", grains, 1), dimension))
    eigenvalues = random.uniform(1 / np.e, np.e, (grains, dimension))
    if isotropic:
        tensors = eigenvalues[:, :1, None] * np.eye(dimension)
    else:
        frames = np.linalg.qr(random.standard_normal((grains, dimension, dimension))).Q
        tensors = np.einsum("gik,gk,gjk->gij", frames, eigenvalues, frames)
        tensors = (tensors + tensors.swapaxes(1, 2)) / 2
    nearest, owner = np.full(grid, np.inf), np.zeros(grid, int)
    for grain, site in enumerate(sites):
        gaps = [(_centres(n) - x + 0.5) % 1 - 0.5 for n, x in zip(grid, site, strict=True)]
        distance = reduce(np.add.outer, [gap**2 for gap in gaps])
        owner[distance < nearest] = grain
        np.minimum(nearest, distance, out=nearest)
    return tensors.take(owner, axis=0)


def _series(amplitudes: np.ndarray, grid: tuple[int, ...]) -> np.ndarray:
    """Σ ξ sin(2πk₁x) cos(2πk₂y) + ξ′ cos(2πk₁x) sin(2πk₂y)."""
    x, y = (2 * np.pi * np.outer(_centres(count), _WAVES) for count in grid)
    return np.sin(x) @ amplitudes[0] @ np.cos(y).T + np.cos(x) @ amplitudes[1] @ np.sin(y).T


def _centres(count: int) -> np.ndarray:
    return (np.arange(count) + 0.5) / count


def _checked(shape: Sequence[int], dimensions: tuple[int, ...]) -> tuple[int, ...]:
    if len(shape) not in dimensions:
        wanted = " or ".join(map(str, dimensions))
        raise MartensiaError(f"this kind of cell has {wanted} axes, not {len(shape)}")
    return grid_of(tuple(whole("a side of the grid", count, 1) for count in shape))

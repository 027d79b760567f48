"""A checked field of diffusivities, with the bounds that follow from it alone."""

import math
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NoReturn

import numpy as np
from numpy.typing import ArrayLike

from martensia.errors import MartensiaError

MOST_PIXELS = 2**24
MOST_CONTRAST = 1e12
# It lets through a tensor that was rotated in single precision.
_ASYMMETRY = 1e-6
_BLOCK = 8192


@dataclass(frozen=True, eq=False)
class Medium:
    """D(x) = `scale` Σₖ `components[k]`(x) `basis[k]`. The bounds are in units of `scale` too."""

    shape: tuple[int, ...]
    scale: float
    components: np.ndarray
    basis: np.ndarray
    voigt: np.ndarray
    reuss: np.ndarray

    @classmethod
    def of(cls, diffusivity: ArrayLike) -> "Medium":
        field = real_array(diffusivity)
        shape = grid_of(field.shape)
        low, high = float(field.min()), float(field.max())
        if not (math.isfinite(low) and math.isfinite(high)):
            _refuse(~np.isfinite(field), shape, "is NaN or infinite")
        scale, dimension = max(high, -low) or 1.0, len(shape)
        if field.ndim == dimension:
            if low <= 0:
                _refuse(field <= 0, shape, "is not positive")
            _check_contrast(high / low)
            components = np.divide(field, scale, dtype=float, order="C").reshape(1, -1)
            basis = np.eye(dimension)[None]
            resistance = (1 / components).mean(axis=1)
        else:
            components, resistance = _split(field.reshape(-1, dimension, dimension), scale, shape)
            basis = _symmetric_basis(dimension)
        voigt = np.einsum("k,kij->ij", components.mean(axis=1), basis)
        reuss = np.linalg.inv(np.einsum("k,kij->ij", resistance, basis))
        return cls(shape, scale, components, basis, voigt, (reuss + reuss.T) / 2)


def real_array(values: ArrayLike, name: str = "the diffusivity") -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError:
        raise MartensiaError(f"{name} has rows of unequal length") from None
    if array.dtype.kind not in "biuf":
        raise MartensiaError(f"{name} must hold real numbers, not {array.dtype.name}")
    return array


def grid_of(shape: tuple[int, ...]) -> tuple[int, ...]:
    """The grid of a scalar or tensor field of this shape, if the solver takes it."""
    grid = shape if len(shape) < 4 else shape[:-2]
    if len(grid) not in (2, 3) or shape[len(grid) :] not in ((), (len(grid),) * 2) or 0 in grid:
        raise MartensiaError(
            "a cell has the shape (nx, ny) or (nx, ny, nz), or as a tensor field (nx, ny, 2, 2) or "
            f"(nx, ny, nz, 3, 3), not {shape}"
        )
    if math.prod(grid) > MOST_PIXELS:
        raise MartensiaError(
            f"a grid of {' × '.join(map(str, grid))} is past the limit of {MOST_PIXELS:,} pixels "
            "(4096² or 256³): crop or coarsen it"
        )
    return grid


def _pairs(dimension: int) -> list[tuple[int, int]]:
    return list(combinations_with_replacement(range(dimension), 2))


def _symmetric_basis(dimension: int) -> np.ndarray:
    basis = np.zeros((len(_pairs(dimension)), dimension, dimension))
    for tensor, (i, j) in zip(basis, _pairs(dimension), strict=True):
        tensor[i, j] = tensor[j, i] = 1
    return basis


def _split(
    tensors: np.ndarray, scale: float, shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """The components of D, and the mean of those of D⁻¹. Blocks keep temporaries in the cache."""
    pairs, count = _pairs(len(shape)), len(tensors)
    components, resistance = np.empty((len(pairs), count)), np.zeros(len(pairs))
    skew, indefinite, largest_inverse = np.zeros(count, bool), np.zeros(count, bool), 0.0
    for start in range(0, count, _BLOCK):
        block = slice(start, start + _BLOCK)
        given, own = tensors[block], components[:, block]
        for component, (i, j) in zip(own, pairs, strict=True):
            np.divide(given[:, i, j], scale, out=component, dtype=float)
        trace = sum(np.abs(own[k]) for k, (i, j) in enumerate(pairs) if i == j)
        for component, (i, j) in zip(own, pairs, strict=True):
            if i != j:
                mirrored = np.divide(given[:, j, i], scale, dtype=float)
                skew[block] |= np.abs(component - mirrored) > _ASYMMETRY * trace
        adjugate, determinant = _adjugate(own)
        # Sylvester's criterion: the last entry of the adjugate is the leading minor before det D.
        indefinite[block] = (own[0] <= 0) | (adjugate[-1] <= 0) | (determinant <= 0)
        if not indefinite[block].any():
            with np.errstate(over="ignore", invalid="ignore"):
                inverse = adjugate / determinant
                resistance += inverse.sum(axis=1) / count
            largest_inverse = max(largest_inverse, inverse.max())
    if skew.any():
        _refuse(skew, shape, "is not symmetric")
    if indefinite.any():
        _refuse(indefinite, shape, "is not positive definite")
    _check_contrast(largest_inverse)
    return components, resistance


def _adjugate(components: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """And the determinant."""
    if len(components) == 3:
        xx, xy, yy = components
        return np.array([yy, -xy, xx]), xx * yy - xy * xy
    xx, xy, xz, yy, yz, zz = components
    first_row = [yy * zz - yz * yz, xz * yz - xy * zz, xy * yz - xz * yy]
    adjugate = np.array([*first_row, xx * zz - xz * xz, xy * xz - xx * yz, xx * yy - xy * xy])
    return adjugate, xx * adjugate[0] + xy * adjugate[1] + xz * adjugate[2]


def _check_contrast(contrast: float) -> None:
    if contrast > MOST_CONTRAST:
        raise MartensiaError(
            f"the diffusivities differ by a factor of {contrast:.3g}, past the limit of "
            f"{MOST_CONTRAST:g}: raise the smallest"
        )


def _refuse(faulty: np.ndarray, shape: tuple[int, ...], fault: str) -> NoReturn:
    pixels = faulty.reshape(math.prod(shape), -1).any(axis=1)
    first = tuple(map(int, np.unravel_index(pixels.argmax(), shape)))
    raise MartensiaError(
        f"the diffusivity {fault} at {pixels.sum():,} of {pixels.size:,} pixels, first at {first}"
    )

"""Bilinear or trilinear elements on a periodic grid, one for each pixel, integrated exactly."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import product

import numpy as np

from martensia.physics.cell.kernels import add_shifted, apply_stiffness

# Integrals over [0, 1] of products of the two hat functions, by which of them is differentiated.
_HAT_INTEGRALS = {
    (False, False): np.array([[2, 1], [1, 2]]) / 6,
    (True, False): np.array([[-1, -1], [1, 1]]) / 2,
    (False, True): np.array([[-1, 1], [-1, 1]]) / 2,
    (True, True): np.array([[1.0, -1], [-1, 1]]),
}


class Stencil:
    """A linear map between stacks of flat fields: a sum of terms (target, source, step, factor)."""

    def __init__(self, grid: "Grid", count: int, terms: Iterable[tuple]) -> None:
        merged: dict[tuple[int, ...], float] = defaultdict(float)
        for target, source, step, factor in terms:
            if factor:
                merged[target, source, grid.steps.index(tuple(step)), step[-1]] += factor
        self._count, self._row_starts = count, grid.row_starts
        self._terms, self._factors = np.array(list(merged)), np.array(list(merged.values()))

    def __call__(self, fields: np.ndarray) -> np.ndarray:
        out = np.zeros((self._count, fields.shape[1]))
        add_shifted(fields, self._terms, self._factors, self._row_starts, out)
        return out


class Grid:
    """Node (i, j) is the lower corner of pixel (i, j). Integrals are per unit of pixel volume.

    `links` and `loads` take the components of D in `basis`, and `gradient` takes one nodal field.
    """

    def __init__(
        self, shape: tuple[int, ...], spacing: tuple[float, ...], basis: np.ndarray
    ) -> None:
        self.shape, self.spacing, dimension = shape, spacing, len(shape)
        self.steps = list(product((-1, 0, 1), repeat=dimension))
        self.row_starts = self._row_starts()
        # K is symmetric, so the steps before the zero step hold all of it.
        linked = self.steps[: len(self.steps) // 2]
        self._along = np.array([step[-1] for step in linked])

        corners, axes = np.array(list(product((0, 1), repeat=dimension))), range(dimension)
        slopes = (2 * corners - 1) / np.array(spacing) / 2 ** (dimension - 1)
        link_terms = [
            (linked.index(tuple(b - a)), k, -a, factor)
            for a, b in product(corners, corners)
            if tuple(b - a) in linked
            for k, factor in enumerate(np.einsum("kij,ij->k", basis, self._coupling(a, b)))
        ]
        load_terms = [
            (axis, k, -corner, -tensor[axis] @ slope)
            for axis, (k, tensor) in product(axes, enumerate(basis))
            for corner, slope in zip(corners, slopes, strict=True)
        ]
        gradient_terms = [
            (axis, 0, corner, slope[axis])
            for axis in axes
            for corner, slope in zip(corners, slopes, strict=True)
        ]
        self.links = Stencil(self, len(linked), link_terms)
        self.loads = Stencil(self, dimension, load_terms)
        self.gradient = Stencil(self, dimension, gradient_terms)

    def apply(self, links: np.ndarray, field: np.ndarray, out: np.ndarray) -> float:
        """out = K field. Returns field · K field."""
        return apply_stiffness(links, self._along, self.row_starts, field, out)

    def inverse_symbol(self, tensor: np.ndarray, waves: list[np.ndarray]) -> np.ndarray:
        """K⁻¹ of a uniform medium. The axes' wave numbers broadcast, and begin with the mean."""
        angles = [2 * np.pi * wave / count for wave, count in zip(waves, self.shape, strict=True)]
        # Dividing out the mass along every axis leaves factors that each vary along one axis.
        masses = [(2 + np.cos(angle)) / 3 for angle in angles]
        per_axis = list(zip(angles, masses, self.spacing, strict=True))
        curvatures = [(2 * np.sin(angle / 2) / h) ** 2 / mass for angle, mass, h in per_axis]
        slopes = [np.sin(angle) / h / mass for angle, mass, h in per_axis]
        symbol = np.zeros(np.broadcast_shapes(*map(np.shape, waves)))
        for i, curvature in enumerate(curvatures):
            symbol += tensor[i, i] * curvature
            for j in range(i):
                symbol += 2 * tensor[i, j] * slopes[i] * slopes[j]
        for mass in masses:
            symbol *= mass
        symbol.flat[0] = np.inf
        return np.reciprocal(symbol, out=symbol)

    def _coupling(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """⟨∂ᵢNₐ ∂ⱼN_b⟩ over one pixel, for the shape functions of two corners."""
        axes = range(len(self.shape))
        means = [
            [math.prod(_HAT_INTEGRALS[k == i, k == j][a[k], b[k]] for k in axes) for j in axes]
            for i in axes
        ]
        return np.array(means) / np.outer(self.spacing, self.spacing)

    def _row_starts(self) -> np.ndarray:
        *rows, length = self.shape
        starts, axes = length * np.arange(math.prod(rows)).reshape(rows), tuple(range(len(rows)))
        moved = [np.roll(starts, np.negative(step[:-1]), axes).ravel() for step in self.steps]
        return np.stack(moved, axis=1)


def shared_grid(shape: tuple[int, ...], spacing: tuple[float, ...], basis: np.ndarray) -> Grid:
    """Cells of one shape share their stencils, which take longer to derive than a small solve."""
    return _grid(shape, spacing, basis.tobytes())


@lru_cache(maxsize=8)
def _grid(shape: tuple[int, ...], spacing: tuple[float, ...], basis: bytes) -> Grid:
    return Grid(shape, spacing, np.frombuffer(basis).reshape(-1, len(shape), len(shape)))

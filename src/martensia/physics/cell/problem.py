"""The discrete cell problem K χᵢ = bᵢ, and what can be said of any trial χ without solving it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from martensia.errors import MartensiaError
from martensia.physics.cell.green import Green
from martensia.physics.cell.grid import shared_grid
from martensia.physics.cell.kernels import dot
from martensia.physics.cell.medium import Medium, real_array
from martensia.physics.checks import between, shown


class CellProblem:
    """∇·(D ∇cᵢ) = 0 with cᵢ = xᵢ + χᵢ and χᵢ periodic, for each axis i.

    `diffusivity` is constant in each pixel, with the shape (nx, ny[, nz]) or (nx, ny[, nz], d, d).
    `lengths` are the cell's sides. By default pixels are square, and the longest side is 1.
    A `corrector` is χ at the pixels' lower corners, with the shape (d, nx, ny[, nz]).
    """

    def __init__(self, diffusivity: ArrayLike, *, lengths: Sequence[float] | None = None) -> None:
        self._medium = medium = Medium.of(diffusivity)
        self.shape, self.spacing = medium.shape, _spacing(medium.shape, lengths)
        self.voigt, self.reuss = medium.scale * medium.voigt, medium.scale * medium.reuss
        self._grid = shared_grid(self.shape, self.spacing, medium.basis)
        self._links = self._grid.links(medium.components)
        self.loads = self._grid.loads(medium.components)
        self._green = Green(self._grid, medium.voigt)
        self._least_energies = self.loads.shape[1] * np.diag(medium.reuss)

    def effective(self, corrector: ArrayLike) -> np.ndarray:
        """⟨∇cᵢ · D ∇cⱼ⟩. Its error is second order in the corrector's, and never negative."""
        fields = self.flattened(corrector)
        return self.energy(fields, self.imbalances(fields))

    def residual(self, corrector: ArrayLike) -> float:
        """The worst load's √(⟨r G r⟩ / Reussᵢᵢ), where r = b − K χ and G = K⁻¹ of the medium ⟨D⟩.

        Unlike |r| / |b|, it does not grow with the grid, and it holds its meaning when b = 0.
        """
        return float(self.descents(self.imbalances(self.flattened(corrector)))[2].max())

    def gradient(self, corrector: ArrayLike) -> np.ndarray:
        """[i, j] is the mean of ∂cᵢ/∂xⱼ in each pixel."""
        slopes = np.array([self._grid.gradient(chi[None]) for chi in self.flattened(corrector)])
        slopes += np.eye(len(self.shape))[..., None]
        return slopes.reshape(*slopes.shape[:2], *self.shape)

    # The rest works on flat fields, with D scaled to a largest entry of 1.

    def flattened(self, corrector: ArrayLike) -> np.ndarray:
        fields, wanted = real_array(corrector, "a corrector"), (len(self.shape), *self.shape)
        if fields.shape != wanted:
            raise MartensiaError(f"a corrector must have the shape {wanted}, not {fields.shape}")
        if not np.isfinite(fields).all():
            raise MartensiaError("a corrector must not hold NaN or infinity")
        return np.ascontiguousarray(fields, float).reshape(len(fields), -1)

    def apply(self, field: np.ndarray, out: np.ndarray) -> float:
        """out = K field. Returns field · K field."""
        return self._grid.apply(self._links, field, out)

    def imbalances(self, fields: np.ndarray) -> np.ndarray:
        """b − K χ for each load."""
        responses = np.empty_like(fields)
        for field, response in zip(fields, responses, strict=True):
            self.apply(field, response)
        return np.subtract(self.loads, responses, out=responses)

    def descents(self, imbalances: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each load: G r, which the next call overwrites; r · G r; and the residual."""
        descents = self._green(imbalances)
        energies = np.array(list(map(dot, imbalances, descents)))
        return descents, energies, np.sqrt(np.abs(energies) / self._least_energies)

    def energy(self, fields: np.ndarray, imbalances: np.ndarray) -> np.ndarray:
        """⟨D⟩ − bᵢ·χⱼ − bⱼ·χᵢ + χᵢ·K χⱼ, in the units of D."""
        relief = [
            [dot(b, chi_j) + dot(chi_i, r) for chi_j, r in zip(fields, imbalances, strict=True)]
            for b, chi_i in zip(self.loads, fields, strict=True)
        ]
        energy = self._medium.voigt - np.array(relief) / fields.shape[1]
        return self._medium.scale * ((energy + energy.T) / 2)


def _spacing(shape: tuple[int, ...], lengths: Sequence[float] | None) -> tuple[float, ...]:
    if lengths is None:
        return (1 / max(shape),) * len(shape)
    if np.shape(lengths) != (len(shape),):
        raise MartensiaError(f"lengths must be {len(shape)} numbers, not {shown(lengths)}")
    sides = [between("a side of the cell", side, 1e-12, 1e12) for side in lengths]
    return tuple(side / count for side, count in zip(sides, shape, strict=True))

"""Mechanical equilibrium of a periodic, isotropic sheet in plane stress, with no mean stress.

A wave of eigenstrain with normal n and tangent t relaxes freely, apart from its stretch along
the wave front, s = t·ε*·t. That misfit leaves the stress σ = −Y s t⊗t and the energy Y s² / 2.
Tensors are stacks of their xx, zz and xz components.
"""

import numpy as np
from scipy import fft

from martensia.physics.theta import Theta


def poisson_ratio(theta: Theta) -> float:
    return (3 * theta.K - 2 * theta.G) / (6 * theta.K + 2 * theta.G)


class ElasticSheet:
    """The response of a grid of square cells to fields of eigenstrain, shape (3, nx, nz)."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._shape = shape
        kx, kz = np.meshgrid(fft.fftfreq(shape[0]), fft.rfftfreq(shape[1]), indexing="ij")
        squared = kx**2 + kz**2
        squared[0, 0] = 1
        # The shortest wave has no sign of direction, so terms odd in it must vanish.
        odd = np.where(np.isclose(np.maximum(abs(kx), kz), 0.5, rtol=1e-9), 0, kx * kz)
        self._tangents = np.stack([kz**2, kx**2, -odd]) / squared

    def misfit(
        self, xx: np.ndarray | float, zz: np.ndarray | float, xz: np.ndarray | float
    ) -> np.ndarray:
        """s for each wave vector of a real FFT, and zero for the mean."""
        along_x, along_z, mixed = self._tangents
        return along_x * xx + along_z * zz + 2 * mixed * xz

    def stress(self, eigenstrain: np.ndarray) -> np.ndarray:
        """σ / Y, shape (3, nx, nz)."""
        return -fft.irfft2(self._tangents * self.misfit(*fft.rfft2(eigenstrain)), self._shape)

    def energy(self, eigenstrain: np.ndarray) -> float:
        """The mean energy density over Y."""
        xx, zz, xz = (self.stress(eigenstrain) * eigenstrain).mean(axis=(1, 2))
        return float(-(xx + zz + 2 * xz) / 2)

    def strain(self, eigenstrain: np.ndarray, poisson: float) -> tuple[np.ndarray, np.ndarray]:
        """The total strain in the plane, and the elastic strain through the sheet."""
        stress = self.stress(eigenstrain)
        through = -poisson * (stress[0] + stress[1])
        total = eigenstrain + (1 + poisson) * stress
        total[:2] += through
        return total, through

"""The stretch model's free energy, and its coefficients for one alloy."""

from dataclasses import dataclass

import numpy as np

from martensia.physics.apfc.settings import CycleSettings
from martensia.physics.theta import Theta


@dataclass(frozen=True, eq=False)
class StretchEquation:
    """F = ∫ B m²(1−m)² + Δg h(m) + κ/2 |∇m|² + Σᵢ [C/2 (εᵢ − m εᵢ*)² + κ_ε/2 |∇εᵢ|²]

    with h = m²(3 − 2m), Δg = s (T − T0 − δT0) and εᵢ* = ln λᵢ. The fields follow
    ∂m/∂t = −L δF/δm + ξ and ∂εᵢ/∂t = −L_ε δF/δεᵢ.
    """

    theta: Theta
    settings: CycleSettings
    disorder: np.ndarray  # δT0 in K, (nx, nz)

    @property
    def slope(self) -> float:
        """s = 2B / 3H, which puts the two limits of stability H apart."""
        return 2 * self.settings.barrier / (3 * self.theta.H)

    @property
    def stiffness(self) -> float:
        """C, the longitudinal modulus in model units."""
        return (self.theta.K + 4 * self.theta.G / 3) / self.settings.modulus_unit

    @property
    def eigenstrains(self) -> np.ndarray:
        """εᵢ*, shape (3,)."""
        return np.log(self.theta.stretches)

    @property
    def coupling(self) -> float:
        """C Σ εᵢ*², the stiffness with which the strains hold m back."""
        return self.stiffness * float(np.sum(self.eigenstrains**2))

    def driving_force(self, temperature: float) -> np.ndarray:
        """Δg, shape (nx, nz). It is negative where the product is the stable phase."""
        return self.slope * (temperature - self.theta.T0 - self.disorder)

    def fastest_local_rate(self, temperature: float) -> float:
        """A bound on the relaxation rates without the gradient terms, for m in [0, 1]."""
        settings = self.settings
        curvature = 2 * settings.barrier + 6 * float(np.abs(self.driving_force(temperature)).max())
        return (
            settings.mobility * (curvature + self.coupling)
            + settings.strain_mobility * self.stiffness
        )

    def free_energy(self, m: np.ndarray, strains: np.ndarray, temperature: float) -> float:
        """F for m of shape (nx, nz) and strains of shape (3, nx, nz)."""
        settings = self.settings
        m, strains = m.astype(float), strains.astype(float)
        wells = settings.barrier * (m * (1 - m)) ** 2
        tilt = self.driving_force(temperature) * m**2 * (3 - 2 * m)
        misfit = strains - np.multiply.outer(self.eigenstrains, m)
        local = np.sum(wells + tilt) + self.stiffness / 2 * np.sum(misfit**2)
        return float(
            local * settings.cell_size**2
            + settings.gradient_energy / 2 * _squared_gradient_integral(m)
            + settings.strain_gradient_energy / 2 * _squared_gradient_integral(strains)
        )


def _squared_gradient_integral(field: np.ndarray) -> float:
    """∫ |∇field|² over the periodic plane. In two dimensions the cell size cancels."""
    return sum(float(np.sum((np.roll(field, 1, axis) - field) ** 2)) for axis in (-2, -1))

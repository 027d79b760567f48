"""The variant model's free energy and friction, and their coefficients for one alloy."""

from dataclasses import replace

import numpy as np

from martensia.errors import MartensiaError
from martensia.physics.apfc.disorder import quenched_disorder
from martensia.physics.apfc.elasticity import ElasticSheet
from martensia.physics.apfc.settings import CycleSettings
from martensia.physics.apfc.variant_cell import VariantCell
from martensia.physics.theta import Theta

# `mobility` is the speed under a force of this many kelvin.
_FORCE_UNIT = 4.0


def hardening(theta: Theta, settings: CycleSettings) -> float:
    """h, the kelvin from no product to all of it, which puts start and finish `width` apart."""
    if theta.width is None:
        raise MartensiaError("the variant model needs θ's width; stretch does not")
    return theta.width / (1 - 2 * settings.onset_fraction)


class VariantEquation:
    """f = (T − T0 − δT0) m − ζ η + B m(1−m) + B_t (m² − η²) + κ_m/2 |∇m|² + κ_η/2 |∇η|²
        + elastic energy + h/2 (⟨m⟩ − ½)² + A/2 ⟨η⟩²,        with |η| ≤ m ≤ 1.

    Energies are in kelvin: they are divided by the entropy of transformation. A field moves at
    L times the part of its force that exceeds its friction.
    """

    def __init__(self, theta: Theta, settings: CycleSettings, disorder: np.ndarray) -> None:
        self.theta, self.settings, self.disorder = theta, settings, disorder
        self.hardening = hardening(theta, settings)
        self.cell = cell = VariantCell.of(theta)
        self.sheet = ElasticSheet(settings.shape)
        # Y, scaled so that the worst-oriented plate stores `elastic_energy`.
        self.modulus = 2 * settings.elastic_energy / max(cell.largest_strain, 1e-6) ** 2

        # A plate changes η as much as m, so the two share its gradient energy and its friction.
        twinned = float(cell.twinned)
        self.twin_barrier = twinned * settings.twin_barrier
        self.accommodation = twinned * settings.accommodation
        self.eta_gradient = twinned * settings.gradient_energy / 2
        self.m_gradient = settings.gradient_energy - self.eta_gradient
        self.twin_friction = twinned * min(settings.twin_friction, theta.H / 4)
        self.friction = theta.H / 2 - self.twin_friction
        self.mobility = (1 + twinned) * settings.mobility / _FORCE_UNIT
        defects = replace(settings, disorder_amplitude=twinned * settings.shear_disorder)
        self.shear_bias = quenched_disorder(defects, stream=1)

    def eigenstrain(self, m: np.ndarray, eta: np.ndarray) -> np.ndarray:
        """The xx, zz and xz components, shape (3, nx, nz)."""
        xx, _, zz = self.cell.normal_strains
        return np.stack([xx * m, zz * m, self.cell.shear_strain * eta])

    def misfits(self) -> np.ndarray:
        """(a, d) for each wave vector, such that its elastic energy is |a m + d η|² / 2."""
        xx, _, zz = self.cell.normal_strains
        waves = self.sheet.misfit(xx, zz, 0), self.sheet.misfit(0, 0, self.cell.shear_strain)
        return np.sqrt(self.modulus) * np.stack(waves)

    def free_energy(self, m: np.ndarray, eta: np.ndarray, temperature: float) -> float:
        """The mean of f."""
        m, eta = m.astype(float), eta.astype(float)
        chemical = (temperature - self.theta.T0 - self.disorder) * m - self.shear_bias * eta
        wells = self.settings.barrier * m * (1 - m) + self.twin_barrier * (m**2 - eta**2)
        gradients = self.m_gradient * _roughness(m) + self.eta_gradient * _roughness(eta)
        return float(
            np.mean(chemical + wells)
            + gradients / (2 * self.settings.cell_size**2)
            + self.modulus * self.sheet.energy(self.eigenstrain(m, eta))
            + self.hardening / 2 * (m.mean() - 0.5) ** 2
            + self.accommodation / 2 * eta.mean() ** 2
        )


def _roughness(field: np.ndarray) -> float:
    """The mean of |∇field|² on unit cells, in the form that gives the nine-point Laplacian."""
    weights = {(1, 0): 2 / 3, (0, 1): 2 / 3, (1, 1): 1 / 6, (1, -1): 1 / 6}
    return sum(
        weight * float(np.mean((np.roll(field, shift, (0, 1)) - field) ** 2))
        for shift, weight in weights.items()
    )

"""A material point of many grains that all bear the same stress."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from martensia.errors import MartensiaError
from martensia.physics import checks
from martensia.physics.crystallography.variants import Cell, random_orientations, stretch_variants
from martensia.physics.material import Array, checked_step
from martensia.physics.shape_memory import kernel
from martensia.physics.shape_memory.constants import DEFAULT_ACCOMMODATION, Accommodation
from martensia.physics.shape_memory.kinematics import (
    AXIAL,
    LogarithmicStrain,
    from_deviator,
    to_deviator,
)
from martensia.physics.theta import Theta

GRAINS = 200
MOST_GRAINS = 100_000
# With no width at all, the fraction would be no function of stress and temperature.
NARROWEST = 0.1
_MPA_PER_GPA = 1e3
# The columns of the state.
_DEVIATOR, _MEAN_STRESS, _DISSIPATION, _FRACTIONS = slice(0, 5), 5, 6, slice(7, None)


@dataclass(frozen=True, eq=False)
class History:
    """A path under uniaxial stress, in K, MPa, logarithmic strain and J/cm³ dissipated so far."""

    temperature: Array
    stress: Array
    strain: Array
    fraction: Array
    dissipation: Array


class Polycrystal:
    """A rate-independent `Material` that starts as austenite.

    Args:
        theta: It must have `width` and `latent_heat`.
        density: g/cm³.
        accommodation: By default what is typical of published alloys.
        grains: How many random ones, or rotations (grains, 3, 3) from crystal to sample axes.
        seed: Of the random grains.
    """

    def __init__(
        self,
        theta: Theta,
        *,
        density: float,
        accommodation: Accommodation = DEFAULT_ACCOMMODATION,
        grains: int | Array = GRAINS,
        seed: int = 0,
    ) -> None:
        if theta.width is None or theta.latent_heat is None:
            raise MartensiaError("under load, θ needs width and latent_heat")
        self.theta, self.density = theta, checks.positive("density", density)
        self.accommodation = accommodation
        self.entropy = self.density * theta.latent_heat / theta.T0
        self.width = max(theta.width, NARROWEST)
        self.orientations = _orientations(grains, seed)

        lattice = LogarithmicStrain(stretch_variants(Cell.from_theta(theta))).tensor
        turns = self.orientations[:, None]
        self._variants = self.accommodation.strain_share * to_deviator(turns @ lattice @ turns.mT)
        size = float(np.linalg.norm(self._variants[0, 0]))
        if size < 1e-9:
            raise MartensiaError("θ's stretches change no shape, so load has nothing to act on")
        self._bulk_modulus = _MPA_PER_GPA * theta.K
        self._energies = kernel.Energies(
            shear_modulus=_MPA_PER_GPA * theta.G,
            entropy=self.entropy,
            T0=theta.T0,
            friction=self.entropy * theta.H / 2,
            hardening=self.entropy * self.width,
            mixing=self.accommodation.orienting_stress * size,
        )
        self.state_size = _FRACTIONS.start + len(self.orientations)

    @property
    def youngs_modulus(self) -> float:
        """MPa, of both phases."""
        return 1 / (1 / (9 * self._bulk_modulus) + 1 / (3 * self._energies.shear_modulus))

    def initial_state(self, count: int) -> Array:
        return np.zeros((checks.whole("count", count, 0), self.state_size))

    def __call__(
        self, state: Array, F: ArrayLike, temperature: ArrayLike, dt: float
    ) -> tuple[Array, Array]:
        """The Cauchy stress in MPa and the new state, as `Material` describes."""
        state, F, kelvin = checked_step(state, F, temperature, dt, state_size=self.state_size)
        strain = LogarithmicStrain(F)
        deviator, before = state[:, _DEVIATOR].copy(), state[:, _FRACTIONS].copy()
        after, shape_change = np.empty_like(before), to_deviator(strain.tensor)
        failed = kernel.find_stresses(
            self._variants, shape_change, kelvin, before, self._energies, deviator, after
        )
        if failed >= 0:
            raise MartensiaError(f"no stress was found at point {failed}: take a smaller step")
        mean_stress = self._bulk_modulus * strain.dilatation
        dissipated = self._energies.friction * np.abs(after - before).mean(axis=1)
        conjugate = from_deviator(deviator) + mean_stress[:, None, None] * np.eye(3)
        columns = [deviator, mean_stress, self.dissipation(state) + dissipated, after]
        return strain.cauchy(conjugate), np.column_stack(columns)

    def fraction(self, state: Array) -> Array:
        """Of martensite, at each point."""
        return state[:, _FRACTIONS].mean(axis=1)

    def dissipation(self, state: Array) -> Array:
        """Since the initial state, J/cm³."""
        return state[:, _DISSIPATION].copy()

    def free_energy(self, state: Array, temperature: float) -> Array:
        """Helmholtz's in J/cm³, from unstrained austenite at the same temperature."""
        energy = (state[:, _DEVIATOR] ** 2).sum(axis=1) / (4 * self._energies.shear_modulus)
        energy += state[:, _MEAN_STRESS] ** 2 / (2 * self._bulk_modulus)
        for point, row in enumerate(state):
            stress, fractions = row[_DEVIATOR].copy(), row[_FRACTIONS]
            drives, strains = kernel.mix_grains(self._variants, stress, self._energies.mixing)
            phases = kernel.phase_energy.py_func(fractions, temperature, self._energies)
            energy[point] += np.mean(phases + fractions * (strains @ stress - drives))
        return energy

    def uniaxial(self, stress: ArrayLike, temperature: ArrayLike) -> History:
        """Follow a stress along x and a temperature from austenite. Either may be one number."""
        axial, kelvin = (
            np.array(each, dtype=float, ndmin=1)
            for each in np.broadcast_arrays(stress, temperature)
        )
        if axial.ndim != 1 or not (np.isfinite([axial, kelvin]).all() and (kelvin > 0).all()):
            raise MartensiaError("a path is a row of finite stresses and of temperatures above 0 K")
        strain, fraction, dissipation = kernel.follow_axial_stress(
            self._variants, AXIAL * axial, kelvin, self._energies
        )
        strain = AXIAL * strain + axial / self.youngs_modulus
        return History(kelvin, axial, strain, fraction, dissipation)

    def grain_response(self, stress: float) -> tuple[Array, Array]:
        """Each grain's rise of T0 in K and its martensite's strain, under a stress along x."""
        deviator = np.array([AXIAL * checks.finite("stress", stress), 0, 0, 0, 0])
        drives, strains = kernel.mix_grains(self._variants, deviator, self._energies.mixing)
        return drives / self.entropy, AXIAL * strains[:, 0]


def _orientations(grains: int | Array, seed: int) -> Array:
    if np.ndim(grains) == 0:
        count = checks.whole("grains", grains, 1, MOST_GRAINS)
        return random_orientations(count, checks.whole("seed", seed, 0))
    turns = np.array(grains, dtype=float)
    is_stack = turns.ndim == 3 and turns.shape[1:] == (3, 3) and len(turns) > 0
    if not (is_stack and np.allclose(turns @ turns.mT, np.eye(3), atol=1e-6)):
        raise MartensiaError("grains must be a count, or rotations of the shape (grains, 3, 3)")
    return turns

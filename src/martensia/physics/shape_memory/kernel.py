"""The compiled loops over grains and variants. Stress and strain are deviators of five numbers.

`variants` has the shape (grains, variants, 5). Energies are in MPa, that is J/cm³.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from martensia.physics.material import Array

_compiled = njit(cache=True, nogil=True, error_model="numpy")
_STRAIN_TOLERANCE = 1e-12
_MOST_TRIALS = 5000
_SUFFICIENT_DECREASE = 1e-4
_ROUNDING = 1e-13


class Energies(NamedTuple):
    """`entropy` is in MPa/K and `T0` in K. The rest are in MPa."""

    shear_modulus: float
    entropy: float
    T0: float
    friction: float
    hardening: float
    mixing: float


@_compiled
def mix_variants(
    variants: Array, stress: Array, mixing: float, shares: Array, mean: Array
) -> float:
    """Fill in one grain's variant `shares` and their `mean` strain, and return its drive φ."""
    count, most = len(variants), -np.inf
    for v in range(count):
        work = 0.0
        for i in range(5):
            work += stress[i] * variants[v, i]
        shares[v], most = work, max(most, work)
    total = 0.0
    for v in range(count):
        shares[v] = np.exp((shares[v] - most) / mixing)
        total += shares[v]
    mean[:] = 0.0
    for v in range(count):
        shares[v] /= total
        for i in range(5):
            mean[i] += shares[v] * variants[v, i]
    return most + mixing * np.log(total / count)


@_compiled
def mix_grains(variants: Array, stress: Array, mixing: float) -> tuple[Array, Array]:
    """Each grain's drive, and the strain of its martensite."""
    drives, strains = np.empty(len(variants)), np.empty((len(variants), 5))
    shares = np.empty(variants.shape[1])
    for g in range(len(variants)):
        drives[g] = mix_variants(variants[g], stress, mixing, shares, strains[g])
    return drives, strains


@_compiled
def transform(before: float, drive: float, kelvin: float, energies: Energies) -> float:
    """A grain's martensite fraction moves only as far as friction cannot hold it."""
    force = drive - energies.entropy * (kelvin - energies.T0)
    least = 0.5 + (force - energies.friction) / energies.hardening
    most = 0.5 + (force + energies.friction) / energies.hardening
    return min(max(min(max(before, least), most), 0.0), 1.0)


@_compiled
def phase_energy(fraction: float, kelvin: float, energies: Energies) -> float:
    """Chemical and stored energy of a grain, from austenite at the same temperature."""
    chemical = energies.entropy * (kelvin - energies.T0)
    return fraction * (chemical + energies.hardening * (fraction - 1) / 2)


@_compiled
def follow_axial_stress(variants: Array, stress: Array, kelvin: Array, energies: Energies) -> Array:
    """From austenite along a path of the first stress component.

    The rows are the first component of transformation strain, the fraction, and the dissipation.
    """
    grains = len(variants)
    history, fractions = np.zeros((3, len(stress))), np.zeros(grains)
    deviator, dissipated = np.zeros(5), 0.0
    drives, strains = mix_grains(variants, deviator, energies.mixing)
    for step in range(len(stress)):
        if stress[step] != deviator[0]:
            deviator[0] = stress[step]
            drives, strains = mix_grains(variants, deviator, energies.mixing)
        strain = fraction = 0.0
        for g in range(grains):
            after = transform(fractions[g], drives[g], kelvin[step], energies)
            dissipated += energies.friction * abs(after - fractions[g]) / grains
            fractions[g] = after
            strain += after * strains[g, 0]
            fraction += after
        history[0, step], history[1, step] = strain / grains, fraction / grains
        history[2, step] = dissipated
    return history


@_compiled
def find_stresses(
    variants: Array,
    strain: Array,
    kelvin: Array,
    before: Array,
    energies: Energies,
    stress: Array,
    after: Array,
) -> int:
    """Fill in each point's `stress`, which starts as a guess, and its fractions `after` the step.

    The stress minimises a strictly convex potential, so Newton steps that are halved until it
    falls always converge. Returns the first point at which they did not, or −1.
    """
    excess, compliance = np.empty(5), np.empty((5, 5))
    trial, step = np.empty(5), np.empty(5)
    for n in range(len(strain)):
        step[:] = 0.0
        lowest, promised, length = np.inf, 0.0, 1.0
        for _ in range(_MOST_TRIALS):
            for i in range(5):
                trial[i] = stress[n, i] - length * step[i]
            potential = _potential(
                variants,
                trial,
                strain[n],
                kelvin[n],
                before[n],
                energies,
                after[n],
                excess,
                compliance,
            )
            slack = _ROUNDING * (abs(potential) + energies.entropy * energies.T0)
            if potential > lowest - _SUFFICIENT_DECREASE * length * promised + slack:
                length /= 2
                continue
            for i in range(5):
                stress[n, i] = trial[i]
            if _dot(excess, excess) < _STRAIN_TOLERANCE**2:
                break
            _solve(compliance, excess, step)
            lowest, promised, length = potential, _dot(excess, step), 1.0
        else:
            return n
    return -1


@_compiled
def _potential(
    variants: Array,
    stress: Array,
    strain: Array,
    kelvin: float,
    before: Array,
    energies: Energies,
    after: Array,
    excess: Array,
    compliance: Array,
) -> float:
    """Its gradient is the `excess` of strain. Only the upper half of `compliance` is filled."""
    grains, count = variants.shape[:2]
    shares, mean = np.empty(count), np.empty(5)
    potential = _dot(stress, stress) / (4 * energies.shear_modulus) - _dot(stress, strain)
    compliance[:] = 0.0
    for i in range(5):
        excess[i] = stress[i] / (2 * energies.shear_modulus) - strain[i]
        compliance[i, i] = 1 / (2 * energies.shear_modulus)
    for g in range(grains):
        drive = mix_variants(variants[g], stress, energies.mixing, shares, mean)
        after[g] = fraction = transform(before[g], drive, kelvin, energies)
        spent = phase_energy(fraction, kelvin, energies)
        spent += energies.friction * abs(fraction - before[g])
        potential += (fraction * drive - spent) / grains
        if fraction == 0:
            continue
        reorienting = fraction / (energies.mixing * grains)
        transforming = (fraction != before[g] and fraction < 1) / (energies.hardening * grains)
        for i in range(5):
            excess[i] += fraction * mean[i] / grains
            for j in range(i, 5):
                moment = 0.0
                for v in range(count):
                    moment += shares[v] * variants[g, v, i] * variants[g, v, j]
                compliance[i, j] += reorienting * moment
                compliance[i, j] += (transforming - reorienting) * mean[i] * mean[j]
    return potential


@_compiled
def _dot(left: Array, right: Array) -> float:
    total = 0.0
    for i in range(5):
        total += left[i] * right[i]
    return total


@_compiled
def _solve(upper: Array, right: Array, solution: Array) -> None:
    """Eliminate in place in a positive definite matrix, which needs no pivoting."""
    for i in range(5):
        solution[i] = right[i]
    for i in range(5):
        for j in range(i + 1, 5):
            factor = upper[i, j] / upper[i, i]
            solution[j] -= factor * solution[i]
            for k in range(j, 5):
                upper[j, k] -= factor * upper[i, k]
    for i in range(4, -1, -1):
        for j in range(i + 1, 5):
            solution[i] -= upper[i, j] * solution[j]
        solution[i] /= upper[i, i]

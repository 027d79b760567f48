"""Fit the polycrystal to measured loops at constant stress."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np
from scipy.optimize import least_squares

from martensia.errors import MartensiaError
from martensia.physics.material import Array
from martensia.physics.shape_memory.constants import Accommodation
from martensia.physics.shape_memory.loops import isobaric, read_isobaric
from martensia.physics.shape_memory.polycrystal import NARROWEST, Polycrystal
from martensia.physics.shape_memory.readings import IsobaricLoop, Reading, read_loop
from martensia.physics.theta import Theta

THERMAL = ("T0", "H", "width", "latent_heat")
MECHANICAL = tuple(each.name for each in fields(Accommodation))
CONSTANTS = THERMAL + MECHANICAL
# An error of this much strain weighs as much as one of 1 K.
_STRAIN_PER_KELVIN = 2e-4
# So does a factor of e from its first value, which holds a constant that the loops leave open.
_PRIOR_WEIGHT = 1.0


def constants_of(material: Polycrystal) -> dict[str, float]:
    thermal = {name: getattr(material.theta, name) for name in THERMAL}
    return thermal | asdict(material.accommodation)


def with_constants(
    material: Polycrystal, constants: Mapping[str, float], theta: Theta | None = None
) -> Polycrystal:
    """The same grains, with any of `CONSTANTS` changed, and the rest of `theta` if it is given."""
    merged: dict[str, Any] = constants_of(material) | dict(constants)
    return Polycrystal(
        replace(theta or material.theta, **{name: merged[name] for name in THERMAL}),
        density=material.density,
        accommodation=Accommodation(**{name: merged[name] for name in MECHANICAL}),
        grains=material.orientations,
    )


def fit_constants(material: Polycrystal, loops: Sequence[IsobaricLoop]) -> dict[str, float]:
    """Least squares on each loop's strain range and its six crossings, from `material`'s values."""
    if not loops or not all(loop.stress for loop in loops):
        raise MartensiaError("a calibration needs at least one loop, and a load on each")
    readings = [read_loop(loop) for loop in loops]
    measured = np.concatenate([_weighted(each) for each in readings])
    first = constants_of(material)
    first["T0"] = min(float(np.mean([each.cooling, each.heating])) for each in readings)
    start = np.log([max(first[n], NARROWEST) if n == "width" else first[n] for n in CONSTANTS])

    def named(logarithms: Array) -> dict[str, float]:
        return dict(zip(CONSTANTS, np.exp(logarithms).tolist(), strict=True))

    def errors(logarithms: Array) -> Array:
        trial = with_constants(material, named(logarithms))
        computed = [_weighted(read_isobaric(isobaric(trial, loop.stress))) for loop in loops]
        return np.append(np.concatenate(computed) - measured, _PRIOR_WEIGHT * (logarithms - start))

    highest = [0 if name == "strain_share" else np.inf for name in CONSTANTS]
    return named(least_squares(errors, start, bounds=(-np.inf, highest), x_scale="jac").x)


def _weighted(reading: Reading) -> Array:
    return np.concatenate([[reading.strain / _STRAIN_PER_KELVIN], reading.cooling, reading.heating])

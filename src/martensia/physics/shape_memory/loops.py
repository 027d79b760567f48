"""The usual tests of a shape-memory alloy, under uniaxial stress."""

import numpy as np

from martensia.errors import MartensiaError
from martensia.physics import checks
from martensia.physics.shape_memory.polycrystal import History, Polycrystal
from martensia.physics.shape_memory.readings import IsobaricLoop, Reading, read_loop

STEPS = 200
COLDEST = 1.0
_MARGIN = 10.0


def window(material: Polycrystal, stress: float) -> tuple[float, float]:
    """A temperature below every grain's Mf and one above every Af, but none below 1 K."""
    rises, _ = material.grain_response(stress)
    theta = material.theta
    reach = (theta.H + material.width) / 2 + _MARGIN
    return max(theta.T0 + rises.min() - reach, COLDEST), theta.T0 + rises.max() + reach


def isobaric(
    material: Polycrystal, stress: float, *, turn: float | None = None, steps: int = STEPS
) -> History:
    """Cool and heat at constant stress. To `turn` back early, in K, makes a minor loop."""
    cold, hot = window(material, stress)
    cooling = np.linspace(hot, cold if turn is None else turn, steps + 1)
    return material.uniaxial(stress, there_and_back(cooling))


def superelastic(
    material: Polycrystal, temperature: float, peak: float, *, steps: int = STEPS
) -> History:
    """Cool austenite to `temperature` with no load, load it to `peak`, and unload."""
    loading = np.linspace(0, checks.finite("peak", peak), steps + 1)
    return material.uniaxial(there_and_back(loading), checks.positive("temperature", temperature))


def read_isobaric(history: History) -> Reading:
    """With no load there is no strain, so the temperatures are read from the fraction."""
    stress = float(history.stress[0])
    if not history.fraction.any():
        raise MartensiaError(f"at {stress:g} MPa no martensite forms above {COLDEST:g} K")
    signal = history.strain if stress else history.fraction
    reading = read_loop(IsobaricLoop(stress, history.temperature, signal))
    return reading if stress else Reading(0.0, reading.cooling, reading.heating)


def clausius_clapeyron(material: Polycrystal, stress: float) -> float:
    """dσ/dT = Δs / ε(σ) in MPa/K, for the mean of the grains. It is NaN with no load."""
    _, strains = material.grain_response(stress)
    return float(material.entropy / strains.mean()) if stress else np.nan


def there_and_back(outward: np.ndarray) -> np.ndarray:
    return np.concatenate([outward, outward[-2::-1]])

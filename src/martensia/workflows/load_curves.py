"""The loops of one polycrystal as tables, in K, MPa, % and J/cm³."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from martensia.errors import MartensiaError
from martensia.physics import checks
from martensia.physics.shape_memory import loops
from martensia.physics.shape_memory.polycrystal import History, Polycrystal
from martensia.physics.shape_memory.readings import IsobaricLoop, read_loop

STRESSES = (50.0, 100.0, 200.0, 300.0, 400.0)
MINOR_SHARES = (0.25, 0.5, 0.75)
LARGEST_STRESS = 5000.0
_ABOVE_AF = 10.0
_PEAKS = np.arange(100.0, 1501, 100)
_MOSTLY_MARTENSITE = 0.9


@dataclass(frozen=True, kw_only=True)
class Programme:
    """The tests to run: loops at `stresses`, and superelastic ones at `temperature` to ± `peak`.

    The minor loops are at the middle stress, and turn when `minor` of the martensite has formed.
    """

    stresses: tuple[float, ...]
    minor: tuple[float, ...]
    temperature: float
    peak: float

    @property
    def minor_stress(self) -> float:
        loaded = sorted(filter(None, self.stresses)) or [0.0]
        return loaded[len(loaded) // 2]


@dataclass(frozen=True, eq=False)
class Curves:
    """A row for each loop. `histories` has the loops themselves, under these names and in order."""

    isobaric: pd.DataFrame
    minor: pd.DataFrame
    superelastic: pd.DataFrame
    histories: dict[str, list[History]]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in self.histories}


def plan(
    material: Polycrystal,
    stresses: Sequence[float],
    minor: Sequence[float],
    temperature: float | None,
    peak: float | None,
) -> Programme:
    """By default the superelastic loop is 10 K above Af, and goes to 90% martensite."""
    if not len(stresses):
        raise MartensiaError("at least one stress is needed")
    if temperature is None:
        theta = material.theta
        temperature = round(theta.T0 + (theta.H + material.width) / 2 + _ABOVE_AF)
    temperature = checks.positive("the temperature in K", temperature)
    if peak is None:
        short = material.uniaxial(_PEAKS, temperature).fraction < _MOSTLY_MARTENSITE
        peak = float(_PEAKS[min(int(short.sum()), len(_PEAKS) - 1)])
    limits = (-LARGEST_STRESS, LARGEST_STRESS)
    return Programme(
        stresses=tuple(dict.fromkeys(checks.between("MPa", each, *limits) for each in stresses)),
        minor=tuple(checks.between("a minor loop's share", each, 0, 1) for each in minor),
        temperature=temperature,
        peak=checks.between("the peak stress in MPa", peak, 0, LARGEST_STRESS),
    )


def run_programme(material: Polycrystal, programme: Programme) -> Curves:
    major = [loops.isobaric(material, stress) for stress in programme.stresses]
    stress = programme.minor_stress
    cooling = major[programme.stresses.index(stress)]
    turns = [_first(cooling.temperature, cooling.fraction, share) for share in programme.minor]
    minor = [loops.isobaric(material, stress, turn=it) for it in turns if np.isfinite(it)]
    peaks = (programme.peak, -programme.peak)
    superelastic = [loops.superelastic(material, programme.temperature, it) for it in peaks]
    return Curves(
        pd.DataFrame([_isobaric_row(material, each) for each in major]),
        pd.DataFrame([_minor_row(each) for each in minor]),
        pd.DataFrame([_superelastic_row(each) for each in superelastic]),
        {"isobaric": major, "minor": minor, "superelastic": superelastic},
    )


def compare(material: Polycrystal, measured: Sequence[IsobaricLoop]) -> pd.DataFrame:
    """For each loop, the `strain`, `M50` and `A50` that were measured, and the model's errors."""
    rows = []
    for loop in measured:
        found, computed = (
            {"strain": 100 * it.strain} | {name: it.temperatures[name] for name in ("M50", "A50")}
            for it in (read_loop(loop), loops.read_isobaric(loops.isobaric(material, loop.stress)))
        )
        errors = {f"{name}_error": computed[name] - found[name] for name in found}
        rows.append({"stress": loop.stress} | found | errors)
    return pd.DataFrame(rows)


def _isobaric_row(material: Polycrystal, history: History) -> dict[str, float]:
    stress, reading = float(history.stress[0]), loops.read_isobaric(history)
    return {
        "stress": stress,
        "strain": 100 * reading.strain,
        **reading.temperatures,
        "slope": loops.clausius_clapeyron(material, stress),
        "work": stress * reading.strain,
        "work_per_gram": stress * reading.strain / material.density,
        "dissipation": history.dissipation[-1],
    }


def _minor_row(history: History) -> dict[str, float]:
    turn = len(history.strain) // 2
    return {
        "stress": history.stress[0],
        "fraction": history.fraction[turn],
        "turn": history.temperature[turn],
        "strain": 100 * (history.strain[turn] - history.strain[0]),
        "dissipation": history.dissipation[-1],
    }


def _superelastic_row(history: History) -> dict[str, float]:
    """The plateaus are the stresses at which half of the martensite has formed, and gone."""
    turn = len(history.strain) // 2
    half = history.fraction[turn] / 2
    return {
        "temperature": history.temperature[0],
        "peak": history.stress[turn],
        "strain": 100 * history.strain[turn],
        "fraction": history.fraction[turn],
        "upper_plateau": _first(history.stress, history.fraction, half),
        "lower_plateau": _first(history.stress[turn:], -history.fraction[turn:], -half),
        "fraction_left": history.fraction[-1],
        "dissipation": history.dissipation[-1] - history.dissipation[0],
    }


def _first(control: np.ndarray, response: np.ndarray, level: float) -> float:
    """Where `response` first rises to `level`. NaN if it starts there, or never does."""
    at = int(np.argmax(response >= level))
    step = slice(at - 1, at + 1)
    return float(np.interp(level, response[step], control[step])) if at else np.nan

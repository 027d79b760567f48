"""Values that cannot be what was measured, most often because of a wrong unit."""

from collections.abc import Iterator

import pandas as pd

from martensia.datasets.curation import (
    LARGEST_LATENT_HEAT,
    LARGEST_VOLUME_CHANGE,
    volume_change,
    with_derived,
)
from martensia.datasets.dataset import TEMPERATURES, UNITS

PROBLEM_COLUMNS = ["line", "column", "problem"]
_CELSIUS, _LENGTH = "is it in °C, marked as K, or the reverse?", "is it in nm or pm?"
_RANGES = {
    **dict.fromkeys(TEMPERATURES, (4, 1800, _CELSIUS)),
    **dict.fromkeys(["a", "b", "c"], (2.3, 6, _LENGTH)),
    "a0": (2.5, 3.8, _LENGTH),
    "beta": (90, 120, "give the obtuse angle, in degrees"),
    "latent_heat": (0, LARGEST_LATENT_HEAT, "is it in J/mol or J/kg?"),
    "stress": (-3000, 3000, "is it in Pa or psi?"),
    "cold_work": (0, 99.9, "give the reduction in per cent"),
    "anneal_temperature": (300, 2000, _CELSIUS),
    "anneal_time": (0, 20_000, "is it in seconds?"),
}
# The lower, the higher, and the kelvins by which tangents on broad peaks may cross.
_ORDER = [("Mf", "Ms", 0), ("As", "Af", 0), ("Ms", "Af", 10), ("Mf", "As", 10)]


def implausible(records: pd.DataFrame) -> pd.DataFrame:
    """One row for each problem, with its `line` and `column`."""
    found = list(_out_of_range(records))
    # A value that is out of range would fail the comparisons too, and be named twice.
    rest = records[~records.line.isin([line for line, _, _ in found])]
    return pd.DataFrame([*found, *_inconsistent(rest)], columns=PROBLEM_COLUMNS)


def _out_of_range(records: pd.DataFrame) -> Iterator[tuple[int, str, str]]:
    for name, (low, high, hint) in _RANGES.items():
        outside = records[(records[name] < low) | (records[name] > high)]
        for line, value in zip(outside.line, outside[name], strict=True):
            unit = UNITS[name]
            yield line, name, f"{value:g} {unit} is outside {low:g} to {high:g} {unit}: {hint}"


def _inconsistent(records: pd.DataFrame) -> Iterator[tuple[int, str, str]]:
    for lower, higher, slack in _ORDER:
        excess = records[lower] - records[higher]
        for at in records.index[excess > slack]:
            yield records.line[at], lower, f"{lower} is {excess[at]:.4g} K above {higher}"
    temperatures = records[TEMPERATURES]
    alike = (temperatures.count(axis=1) > 2) & (temperatures.nunique(axis=1) == 1)
    for line in records.line[alike]:
        yield line, "Ms", 'the temperatures are all equal: for none, write "no transformation"'
    change = volume_change(with_derived(records))
    for at in records.index[change.abs() > LARGEST_VOLUME_CHANGE]:
        cause = f"the cell's volume differs from the parent's, 2 a0³, by {change[at]:+.0%}"
        yield records.line[at], "a, b, c", cause

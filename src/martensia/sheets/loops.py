"""A measured loop at constant stress: columns of temperature, strain and stress."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from martensia.errors import MartensiaError
from martensia.physics.checks import shown
from martensia.physics.shape_memory.readings import IsobaricLoop, read_loop
from martensia.sheets.grid import Grid, read_grid
from martensia.sheets.layout import as_text
from martensia.sheets.numerals import read_number
from martensia.sheets.units import KINDS, Unit, is_unit, plain, unit_key

FEWEST_ROWS = 10
# In the order of a file without a header: the names, the kind of unit and the default unit.
_COLUMNS = {
    "temperature": ("temp|temperature|t", "temperature", "c"),
    "strain": ("strain|ε|eps|epsilon", "share", "%"),
    "stress": ("stress|σ|sigma", "stress", "mpa"),
}
# A stress is constant if nine in ten rows lie within this share of it, or within these MPa.
_STRESS_SHARE, _STRESS_MPA = 0.1, 5.0
_LARGEST_STRAIN = 0.25
# Between spaces, a unit in brackets stays with its name, and a comma is a decimal mark.
_SPACED_CELL = re.compile(r"[^\s(\[]+(?:\s*[(\[].*?[)\]])?|\S+")
_DECIMAL_COMMAS = re.compile(r"\s*(?:[-+\d,eE]*\d\s+)+[-+\d,eE]+\s*")

_Column = tuple[int, Unit]


def read_measured_loop(path: str | Path) -> IsobaricLoop:
    """Without a header the columns are °C, strain in % and MPa. A header may give other units."""
    grid = read_grid(Path(path))
    rows = _split(grid)
    try:
        first = next((at for at, row in enumerate(rows) if _has_numbers(row)), len(rows))
        header = [*filter(any, [grid.layout.labels, grid.layout.units]), *rows[:first]]
        columns = _find_columns(header)
        numbered = zip(grid.lines[first:], rows[first:], strict=True)
        return _as_loop(np.array([_numbers(line, row, columns) for line, row in numbered]))
    except MartensiaError as error:
        raise MartensiaError(f"{path}: {error}") from None


def _split(grid: Grid) -> Sequence[Sequence[Any]]:
    """The grid finds a delimiter by a header of alloys, so it may leave these lines whole."""
    if not grid.delimiter or not grid.rows or len(middle := grid.rows[len(grid.rows) // 2]) > 1:
        return grid.rows
    lines = [row[0] for row in grid.rows]
    for delimiter in ";,":
        if _has_numbers(middle[0].split(delimiter)) and not _DECIMAL_COMMAS.fullmatch(middle[0]):
            return [next(csv.reader([line], delimiter=delimiter)) for line in lines]
    return [_SPACED_CELL.findall(line) for line in lines]


def _has_numbers(row: Sequence[Any]) -> bool:
    return sum(np.isfinite(read_number(cell).number) for cell in row) > 1


def _find_columns(header: Sequence[Sequence[Any]]) -> dict[str, _Column]:
    if not header:
        defaults = enumerate(_COLUMNS.items())
        return {name: (at, KINDS[kind][unit]) for at, (name, (_, kind, unit)) in defaults}
    texts = [[plain(as_text(cell)).lower() for cell in row] for row in header]
    labels = texts.pop()
    if texts and all(is_unit(text) for text in labels if text):
        units = [*labels, *[""] * len(texts[-1])]
        labels = [f"{name} {unit}" for name, unit in zip(texts[-1], units, strict=False)]
    return {name: _find_column(name, labels) for name in _COLUMNS}


def _find_column(name: str, labels: list[str]) -> _Column:
    words, kind, default = _COLUMNS[name]
    pattern = re.compile(rf"(?:.*[\s_])?(?:{words})(?![a-z])(.*)", re.DOTALL)
    found = [(at, match[1]) for at, it in enumerate(labels) if (match := pattern.fullmatch(it))]
    if len(found) != 1:
        raise MartensiaError(f"the header needs one column of {name}, and has {len(found)}")
    ((at, written),) = found
    key = unit_key(written.lstrip(", ")) or default
    if key not in KINDS[kind]:
        raise MartensiaError(f"{shown(written.strip())} is not a known unit of {name}")
    return at, KINDS[kind][key]


def _numbers(line: int, row: Sequence[Any], columns: dict[str, _Column]) -> list[float]:
    values = []
    for name, (at, unit) in columns.items():
        cell = row[at] if at < len(row) else ""
        number, written, *_ = read_number(cell)
        if np.isnan(number):
            raise MartensiaError(f"line {line} needs a number for {name}, not {shown(cell)}")
        if written and KINDS[_COLUMNS[name][1]].get(unit_key(written)) != unit:
            raise MartensiaError(f"line {line} has {shown(cell)} in a column of {unit.symbol}")
        values.append(number * unit.scale + unit.offset)
    return values


def _as_loop(table: np.ndarray) -> IsobaricLoop:
    if len(table) < FEWEST_ROWS:
        raise MartensiaError(f"a loop needs at least {FEWEST_ROWS} rows, not {len(table)}")
    kelvin, percent, stresses = table.T
    stress = float(np.median(stresses))
    if kelvin.min() <= 0:
        raise MartensiaError("a temperature is not above 0 K")
    if np.quantile(np.abs(stresses - stress), 0.9) > max(_STRESS_SHARE * abs(stress), _STRESS_MPA):
        raise MartensiaError(
            f"the stress is not constant: it runs from {stresses.min():g} to {stresses.max():g} MPa"
        )
    if (extent := np.ptp(percent)) > 100 * _LARGEST_STRAIN:
        raise MartensiaError(f"the strain spans {extent:.3g}%: check the columns and their units")
    loop = IsobaricLoop(stress, kelvin, percent / 100)
    read_loop(loop)
    return loop

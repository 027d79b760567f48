"""Measured columns in the project's units, with a problem for each cell that cannot be read."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from martensia.alloys.elements import atomic_weights
from martensia.errors import MartensiaError
from martensia.sheets.headers import QUANTITIES, Column
from martensia.sheets.layout import as_text
from martensia.sheets.numerals import read_numbers
from martensia.sheets.units import KINDS, Unit, plain, unit_key

_NO_TRANSFORMATION = re.compile(
    r"(no|none|nt|n\.t\.|no (mt|peaks?|(martensitic )?trans\w*)|not (observed|detected))\.?"
    r"( observed| detected)?|(<=?|≤|below)\s*-?\s*\d.*"
)
_BOUND = re.compile(r"(>=?|≥|above)\s*-?\s*\d.*")
_PRODUCTS = {"b19": "B19", "orthorhombic": "B19", "b19'": "B19'", "monoclinic": "B19'"}
_MAY_REACH_THOUSANDS = ("temperature", "time", "stress", "heat")


class Problem(NamedTuple):
    """`column` is the header as the user wrote it."""

    line: int
    column: str
    message: str

    def __str__(self) -> str:
        return f"line {self.line}, {self.column}: {self.message}"


class Converted(NamedTuple):
    """`causes` are by row."""

    values: pd.Series
    no_transformation: pd.Series
    causes: dict[int, str]


class UnitNeeded(MartensiaError):
    """A column has numbers, and nothing states their unit."""


def ask_for_units(columns: list[Column]) -> MartensiaError:
    labels = ", ".join(repr(column.label) for column in columns)
    options = []
    for kind in dict.fromkeys(QUANTITIES[column.name][0] for column in columns):
        names = [column.name for column in columns if QUANTITIES[column.name][0] == kind]
        unit = next(iter(KINDS[kind].values())).symbol.replace("°C", "C").replace("Å", "A")
        for_all = f" (or --unit {kind}={unit})" * (kind in ("temperature", "length"))
        options.append(" ".join(f"--unit {name}={unit}" for name in names) + for_all)
    return MartensiaError(
        f"no unit is known for {labels}: put it in the header, or give it as in {' '.join(options)}"
    )


def convert(cells: pd.Series, column: Column, mark: str, fractions: pd.DataFrame) -> Converted:
    kind = QUANTITIES[column.name][0]
    if kind == "text":
        return _texts(cells, column)
    read = read_numbers(cells, mark, thousands=kind in _MAY_REACH_THOUSANDS)
    values = pd.Series(np.nan, read.index)
    for written, numbers in read.number.dropna().groupby(read.unit):
        if unit := KINDS[kind].get(unit_key(written)) if written else _unit(column, numbers):
            values[numbers.index] = (numbers * unit.scale + unit.offset).round(10)
            if unit.symbol.endswith("/mol"):
                molar_mass = fractions @ atomic_weights()[fractions.columns]
                values[numbers.index] /= molar_mass.where(molar_mass > 0)[numbers.index]
    if kind == "heat":
        values = values.abs()  # instruments differ in which direction is positive

    def says(pattern: re.Pattern[str]) -> pd.Series:
        return read.word.isin(filter(pattern.fullmatch, read.word.unique()))

    measured = column.name in ("Ms", "Mf", "As", "Af", "latent_heat")
    absent = says(_NO_TRANSFORMATION) if measured else read.word.isin(["none", "no"])
    faults = {
        "is not a number": (read.word != "") & ~absent & ~(says(_BOUND) & measured),
        "could be a decimal or over a thousand: write it without the separator": read.ambiguous,
        f"is not in a unit of {kind}": read.number.notna() & values.isna() & (read.unit != ""),
        "is at or below absolute zero": (values <= 0) & (kind == "temperature"),
        "is negative": (values < 0) & (kind not in ("temperature", "stress")),
        "is 100% or more": (values >= 100) & (kind == "share"),
    }
    causes = {
        row: f"{as_text(cells.iat[row])!r} {fault}"
        for fault, rows in faults.items()
        for row in np.flatnonzero(rows).tolist()
    }
    values[list(causes)] = np.nan
    return Converted(values, absent & (column.name in ("Ms", "As", "Af")), causes)


def _unit(column: Column, numbers: pd.Series) -> Unit:
    kind = QUANTITIES[column.name][0]
    if unit := KINDS[kind].get(unit_key(column.unit)):
        return unit
    # Only one unit makes sense of these numbers.
    if not column.unit and kind == "angle" and (numbers > 7).all():
        return Unit("°")
    if not column.unit and kind == "share" and not numbers.between(0, 1, "neither").any():
        return Unit("%")
    raise UnitNeeded


def _texts(cells: pd.Series, column: Column) -> Converted:
    texts = pd.Series([as_text(cell) or None for cell in cells], dtype=object)
    unflagged, causes = pd.Series(False, texts.index), {}
    if column.name == "product":
        keys = texts.dropna().map(lambda it: re.sub("[′’`´]", "'", plain(it).lower()))
        products = keys.map(_PRODUCTS)
        unknown = products.index[products.isna() & (read_numbers(texts).word != "")[keys.index]]
        causes = {row: f"{texts[row]!r} is neither B19 nor B19'" for row in unknown}
        texts = products.reindex(texts.index).astype(object)
    return Converted(texts, unflagged, causes)

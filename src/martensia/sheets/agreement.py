"""Whether the element columns beside a formula say the same as it does."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from martensia.alloys.fractions import atomic_to_weight
from martensia.sheets.element_columns import BALANCE, not_an_amount
from martensia.sheets.headers import Column
from martensia.sheets.layout import as_text
from martensia.sheets.numerals import read_numbers
from martensia.sheets.units import basis_of

_ROUNDING = 0.06  # %, for amounts that are written with one decimal
_INTERSTITIALS = ("H", "C", "N", "O")
_LARGEST_IMPURITY = 1.0  # %


def contradictions(
    cells: pd.DataFrame,
    bases: Mapping[Column, np.ndarray],
    typed: list[str],
    fractions: pd.DataFrame,
    is_name: np.ndarray,
) -> dict[int, str]:
    """Row → cause, where a column matches the formula in none of the bases that it may have."""
    weights, causes = atomic_to_weight(fractions), {}
    readings = {column: read_numbers(cells[column.label]) for column in bases}
    impure, tolerance = {}, np.full(len(cells), _ROUNDING)
    for column, read in readings.items():
        # Without a unit, such a column may as well be in ppm, or count the rows.
        small = read.number.fillna(0.0).to_numpy() < _LARGEST_IMPURITY
        absent = _percent(fractions, column) == 0
        impure[column] = absent & (column.name in _INTERSTITIALS) & (small | (not column.unit))
        tolerance += np.where(impure[column] & small, read.number.fillna(0.0), 0.0)

    for column, read in readings.items():
        number, agrees = read.number.to_numpy(), read.number.isna().to_numpy() | impure[column]
        in_percent = (read.unit != "").to_numpy() | ("%" in column.unit)
        in_cell = read.unit.map({it: basis_of(it) or "" for it in read.unit.unique()}).to_numpy()
        stated = np.where(in_cell != "", in_cell, bases[column])
        for other_basis, amounts in (("wt", fractions), ("at", weights)):
            expected = _percent(amounts, column)
            as_percentage = abs(number - expected) <= tolerance
            as_fraction = ~in_percent & (abs(100 * number - expected) <= tolerance)
            agrees |= (stated != other_basis) & (as_percentage | as_fraction)
        for row in np.flatnonzero(~agrees).tolist():
            amount = as_text(cells[column.label].iat[row])
            causes[row] = (
                f"{column.label} is {amount}, which contradicts {typed[row]!r}: "
                "correct one of them, or give every element a column and the alloy only a name"
            )
        # Beside a family such as NiTiHf, the amount that cannot be read is the only one there is.
        words = [it for it in read.word.unique() if it not in ("", "none")]
        unread = read.word.isin([it for it in words if not BALANCE.fullmatch(it)]) | read.unknown
        for row in np.flatnonzero(unread & is_name & ~impure[column]).tolist():
            causes[row] = not_an_amount(cells, column, row)
    return causes


def _percent(fractions: pd.DataFrame, column: Column) -> np.ndarray:
    return 100 * fractions.reindex(columns=[column.name], fill_value=0.0).to_numpy()[:, 0]

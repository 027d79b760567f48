"""Numbers as people type them: decimal commas, thousands, a unit after them, or a word instead."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from martensia.sheets.layout import as_text
from martensia.sheets.units import is_unit, plain

_NUMBER = re.compile(
    r"['~≈]?\s*(?P<number>[-+]?(?:\d{1,3}(?:[ ']\d{3})+|\d+|(?=[.,]\d))(?:[.,]\d*)*(?:e[-+]?\d+)?)"
    r"\s*(?:(?:±|\+/?-)\s*[\d.,]+)?\s*(?P<unit>.*)",
    re.IGNORECASE | re.DOTALL,
)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?!\1)(?P<decimals>[.,]\d+)?")
_EMPTY = re.compile(r"|-+|—|\.|/|n[./]? ?d\.?")
_UNKNOWN = re.compile(r"\?|n[./]? ?[am]\.?|#n/a|nan|null|not (measured|determined)|tbd")


class Reading(NamedTuple):
    """`word` is the text in lower case where it is not a number, and empty for a gap.

    An `unknown` gap, such as "?", stands for a value, so it must not count as zero.
    """

    number: float = np.nan
    unit: str = ""
    word: str = ""
    ambiguous: bool = False
    unknown: bool = False


def decimal_mark(texts: Iterable[str], default: str) -> str:
    """The mark that the sheet's unambiguous numbers use. Empty if they use both."""
    numbers = [found["number"] for text in texts if (found := _NUMBER.fullmatch(plain(text)))]
    clear = [number for number in numbers if not _GROUPED.fullmatch(number)]
    marks = {mark for number in clear for mark in ".," if mark in number}
    return default if not marks else marks.pop() if len(marks) == 1 else ""


def read_number(cell: Any, mark: str = ".", *, thousands: bool = False) -> Reading:
    """With `thousands`, 1,050 may exceed a thousand, and the decimal `mark` decides."""
    if isinstance(cell, int | float) and not isinstance(cell, bool) and np.isfinite(cell):
        return Reading(float(cell))
    text = plain(as_text(cell))
    found = _NUMBER.fullmatch(text)
    if not found or (found["unit"] and not is_unit(found["unit"])):
        if _EMPTY.fullmatch(word := text.lower()):
            return Reading()
        return Reading(unknown=True) if _UNKNOWN.fullmatch(word) else Reading(word=word)
    number = re.sub("[ ']", "", found["number"])
    if grouped := _GROUPED.fullmatch(number):
        if thousands and not grouped["decimals"] and not mark:
            return Reading(word=text, ambiguous=True)
        if grouped["decimals"] or (thousands and grouped[1] != mark):
            number = number.replace(grouped[1], "")
    try:
        value = float(number.replace(",", "."))
    except ValueError:
        value = np.nan
    return Reading(value, found["unit"]) if np.isfinite(value) else Reading(word=text)


def read_numbers(column: pd.Series, mark: str = ".", *, thousands: bool = False) -> pd.DataFrame:
    """A `Reading` for each row."""
    codes, cells = pd.factorize(column)
    readings = [read_number(cell, mark, thousands=thousands) for cell in cells.tolist()]
    table = pd.DataFrame([*readings, Reading()])  # a missing cell has the code -1
    return table.take(codes).reset_index(drop=True)

"""Whether each row's amounts are atomic or by weight."""

import re

import numpy as np
import pandas as pd

from martensia.alloys.tokens import Basis
from martensia.errors import MartensiaError
from martensia.sheets.headers import Column
from martensia.sheets.layout import as_text
from martensia.sheets.units import bases_in, basis_of, is_unit

NAMES = {"at": "at.%", "wt": "wt.%"}
_IMPURITIES = re.compile("purit|interstitial|oxygen|carbon", re.IGNORECASE)


def row_bases(
    cells: pd.DataFrame, columns: list[Column], title: str, given: Basis | None, used: list[Column]
) -> np.ndarray:
    """Each row's basis for the `used` columns: "at", "wt", or empty if nothing states it."""
    stated = {basis for column in used for basis in bases_of_header(column)}
    marked = [column for column in used if bases_of_header(column)]
    if marked and len(marked) < len(used) and all(column.unit_from_above for column in marked):
        if not given:
            raise MartensiaError(
                f"{marked[0].unit} stands above {', '.join(it.label for it in marked)} only: "
                "give the basis of the other elements in their headers, or with --basis"
            )
        stated.add(given)
    if len(stated) > 1:
        raise MartensiaError("the element columns mix at.% and wt.%: use one for all")
    stated = stated or ({given} if given else _bases_of_title(title))
    if len(stated) > 1:
        raise MartensiaError("the title names both at.% and wt.%: say which with --basis")
    bases = np.full(len(cells), stated.pop() if stated else "", dtype="U2")
    for column in columns:
        if column.role == "basis":
            state_by_row(bases, cells[column.label].map(as_text))
    return bases


def bases_of_header(column: Column) -> set[Basis]:
    return bases_in(column.label) | ({basis} if (basis := basis_of(column.unit)) else set())


def state_by_row(bases: np.ndarray, units: pd.Series) -> None:
    for unit in units.unique():
        if basis := basis_of(unit):
            bases[(units == unit).to_numpy()] = basis


def unknown_bases(cells: pd.DataFrame, columns: list[Column]) -> dict[int, str]:
    """Row → cause. A column named "unit" may also hold the unit of something else."""
    causes = {}
    for label in (column.label for column in columns if column.role == "basis"):
        texts, any_unit = cells[label].map(as_text), "unit" in label.lower()
        unknown = [
            text
            for text in texts.unique()
            if text.strip("-–—") and not basis_of(text) and not (any_unit and is_unit(text))
        ]
        for row in np.flatnonzero(texts.isin(unknown)).tolist():
            causes[row] = f"{label}: {texts.iat[row]!r} is neither at.% nor wt.%"
    return causes


def in_words(bases: np.ndarray, silent: str) -> str:
    return " or ".join(NAMES.get(basis, silent) for basis in np.unique(bases).tolist())


def _bases_of_title(title: str) -> set[Basis]:
    clauses = [clause for clause in re.split("[;\n]|, ", title) if not _IMPURITIES.search(clause)]
    return {basis for clause in clauses for basis in bases_in(clause)}

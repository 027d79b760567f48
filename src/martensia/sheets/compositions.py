"""The alloys of a sheet, from a formula column, from one column for each element, or both."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from martensia.alloys.amounts import is_whole
from martensia.alloys.fractions import formulas
from martensia.alloys.parsing import parse_many
from martensia.alloys.tokens import Basis
from martensia.errors import MartensiaError
from martensia.sheets.agreement import contradictions
from martensia.sheets.bases import NAMES, in_words, row_bases, unknown_bases
from martensia.sheets.element_columns import BALANCE, read_elements
from martensia.sheets.headers import Column
from martensia.sheets.layout import as_text, is_formula
from martensia.sheets.numerals import read_numbers
from martensia.sheets.units import basis_of

# Unlike a family, NiTiHf, or a code, B1S2.
_HAS_AMOUNTS = re.compile(r"[2-9]\d|\d[.,]\d|[a-z]\d[A-Z]")
_FORMULA_IN_LABEL = re.compile(r"(?:[A-Z][a-z]\d+(?:\.\d+)?)(?:[A-Z][a-z]?\d+(?:\.\d+)?)+")
_SAMPLE_ROWS = 200
_BasesOf = Callable[[list[Column]], np.ndarray]


class Compositions(NamedTuple):
    typed: list[str]
    fractions: pd.DataFrame
    errors: list[str | None]
    understood: str


def read_compositions(
    cells: pd.DataFrame, columns: list[Column], title: str, basis: Basis | None
) -> Compositions:
    """What cells and headers state goes before `basis`, and that before the title."""
    if basis not in (None, *NAMES):
        raise MartensiaError(f"the basis must be 'at' or 'wt', not {basis!r}")
    elements = _one_set([column for column in columns if column.role == "element"])
    formula = _formula_column(cells, columns)
    others = [column for column in columns if not column.role and column != formula]
    bases_of = partial(row_bases, cells, columns, title, basis)
    if formula and elements:
        read = _from_both(cells, formula, elements, others, bases_of)
    elif formula:
        read = _from_formulas(_texts(cells, formula), formula, bases_of([formula]))
    elif len(elements) > 1:
        read = _from_elements(cells, elements, others, bases_of(elements))
    else:
        raise MartensiaError(
            "no compositions found: name a column 'alloy', or have one column for each element"
        )
    return _failing(read, unknown_bases(cells, columns))


def _one_set(elements: list[Column]) -> list[Column]:
    """Of the same amounts in both at.% and wt.%, the atomic ones."""
    atomic, weights = ([it for it in elements if basis_of(it.unit) == each] for each in NAMES)
    if atomic and {it.name for it in atomic} == {it.name for it in weights}:
        return [it for it in elements if it not in weights]
    return elements


def _formula_column(cells: pd.DataFrame, columns: list[Column]) -> Column | None:
    """The column that reads best, preferring one that is named so and one that gives amounts."""

    def merit(column: Column) -> tuple[bool, bool, int, bool]:
        texts = [as_text(cell) for cell in cells[column.label].iloc[:_SAMPLE_ROWS]]
        read = [text for text, it in zip(texts, is_formula(texts), strict=True) if it]
        named, with_amounts = column.role == "formula", any(map(_HAS_AMOUNTS.search, read))
        plausible = bool(read) and (named or 2 * len(read) >= sum(map(bool, texts)))
        return plausible and with_amounts, named and plausible, plausible * len(read), named

    merits = {column: merit(column) for column in columns if column.role in ("formula", "")}
    best = max(merits, key=merits.__getitem__, default=None)
    return best if best and any(merits[best]) else None


def _are_whole_alloys(cells: pd.DataFrame, elements: list[Column]) -> bool:
    """False for columns of impurities or additions beside a formula."""
    readings = [read_numbers(cells[column.label].iloc[:_SAMPLE_ROWS]) for column in elements]
    totals = np.nansum([each.number for each in readings], axis=0)
    has_balance = any(BALANCE.fullmatch(word) for each in readings for word in each.word)
    return has_balance or bool(np.mean((totals > 45) | is_whole(totals)) >= 0.5)


def _texts(cells: pd.DataFrame, column: Column) -> list[str]:
    return [as_text(cell) for cell in cells[column.label].tolist()]


def _from_formulas(typed: list[str], column: Column, bases: np.ndarray) -> Compositions:
    parts, errors = [], np.empty(len(typed), dtype=object)
    for basis in np.unique(bases).tolist():
        rows = np.flatnonzero(bases == basis)
        part, errors[rows] = parse_many([typed[row] for row in rows.tolist()], basis or None)
        parts.append(part.set_axis(rows))
    fractions = parts[0] if len(parts) == 1 else pd.concat(parts).sort_index().fillna(0.0)
    words = in_words(bases, silent="at.% unless a formula says otherwise")
    understood = f"compositions from the column {column.label!r}, in {words}"
    return Compositions(typed, fractions.reset_index(drop=True), errors.tolist(), understood)


def _from_elements(
    cells: pd.DataFrame, columns: list[Column], others: list[Column], bases: np.ndarray
) -> Compositions:
    fractions, errors = read_elements(cells, columns, others, bases)
    words = in_words(bases, silent="at.% (assumed: give --basis wt if they are by weight)")
    understood = f"compositions from the columns {', '.join(it.name for it in columns)}, in {words}"
    return Compositions(formulas(fractions), fractions, errors.tolist(), understood)


def _from_both(
    cells: pd.DataFrame,
    formula: Column,
    elements: list[Column],
    others: list[Column],
    bases_of: _BasesOf,
) -> Compositions:
    """A formula with amounts must agree with the columns. A mere name gives way to whole ones."""
    typed, bases = _texts(cells, formula), bases_of([formula])
    has_amounts = np.array([bool(_HAS_AMOUNTS.search(text)) for text in typed])
    whole = len(elements) > 1 and _are_whole_alloys(cells, elements)
    as_stated = _from_formulas(typed, formula, bases)
    if whole and (labels := _formulas_in_labels(typed, as_stated.errors)):
        typed = [labels.get(row, text) for row, text in enumerate(typed)]
        as_stated = _from_formulas(typed, formula, bases)
    several = (as_stated.fractions.to_numpy() > 0).sum(axis=1) > 1
    doubtful = np.flatnonzero(has_amounts & ~several)  # a label, or a formula that needs a basis
    has_amounts[doubtful] = is_formula([typed[row] for row in doubtful])
    if whole and not has_amounts.any():
        return _from_elements(cells, elements, others, bases_of(elements))

    column_bases = {column: bases_of([column]) for column in elements}

    def checked(read: Compositions) -> Compositions:
        causes = contradictions(cells, column_bases, typed, read.fractions, ~has_amounts)
        return _failing(read, causes)

    read = checked(as_stated)
    # A formula that states no basis may repeat the columns' numbers, and then shares their basis.
    if (unsettled := pd.notna(read.errors) & has_amounts & (bases == "")).any():
        by_weight = np.any([each == "wt" for each in column_bases.values()], axis=0)
        by_atoms = np.any([each == "at" for each in column_bases.values()], axis=0) | whole
        shared = np.select([by_weight, by_atoms], ["wt", "at"], "")
        retried = checked(_from_formulas(typed, formula, np.where(unsettled, shared, bases)))
        unsettled &= pd.isna(retried.errors)
        read = checked(_from_formulas(typed, formula, np.where(unsettled, shared, bases)))
    names = ", ".join(repr(column.label) for column in elements)
    read = read._replace(understood=f"{read.understood}; {names} only checked against it")
    if not whole or has_amounts.all():
        return read
    return _mixed(has_amounts, read, _from_elements(cells, elements, others, bases_of(elements)))


def _formulas_in_labels(typed: list[str], errors: list[str | None]) -> dict[int, str]:
    """Row → the formula in a text such as "Ni50Ti50 aged", which cannot be read whole."""
    found = {row: _FORMULA_IN_LABEL.search(typed[row]) for row, it in enumerate(errors) if it}
    return {row: match[0] for row, match in found.items() if match}


def _mixed(is_first: np.ndarray, first: Compositions, second: Compositions) -> Compositions:
    parts = [first.fractions[is_first], second.fractions[~is_first]]
    return Compositions(
        np.where(is_first, np.array(first.typed, object), np.array(second.typed, object)).tolist(),
        pd.concat(parts).sort_index().fillna(0.0),
        np.where(
            is_first, np.array(first.errors, object), np.array(second.errors, object)
        ).tolist(),
        f"{first.understood}; where it has no amounts, {second.understood}",
    )


def _failing(read: Compositions, causes: dict[int, str]) -> Compositions:
    """With `causes` as the errors of rows that have none yet."""
    if not causes:
        return read
    fractions = read.fractions.copy()
    fractions.iloc[list(causes)] = 0.0
    errors = [error or causes.get(row) for row, error in enumerate(read.errors)]
    return read._replace(fractions=fractions, errors=errors)

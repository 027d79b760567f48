"""The alloys of a sheet, from a formula column or from one column for each element."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from martensia.alloys.amounts import is_whole
from martensia.alloys.elements import by_atomic_number
from martensia.alloys.fractions import formulas, normalised, weight_to_atomic
from martensia.alloys.parsing import parse_many
from martensia.alloys.tokens import Basis
from martensia.errors import MartensiaError
from martensia.sheets.headers import Column
from martensia.sheets.layout import as_text, is_formula
from martensia.sheets.numerals import read_numbers
from martensia.sheets.units import bases_in, basis_of, is_amount_unit, unit_key

_BALANCE = re.compile(r"(bal|balance|rem|remainder|rest)\.?")
_HAS_AMOUNTS = re.compile(r"[2-9]\d|\d[.,]\d")  # unlike a family, NiTiHf, or a code, B1S2
_SAMPLE_ROWS = 200
_NAMES = {"at": "at.%", "wt": "wt.%"}


class Compositions(NamedTuple):
    typed: list[str]
    fractions: pd.DataFrame
    errors: list[str | None]
    understood: str


def read_compositions(
    cells: pd.DataFrame, columns: list[Column], title: str, basis: Basis | None
) -> Compositions:
    """What the sheet states about the basis goes before `basis`."""
    if basis not in (None, *_NAMES):
        raise MartensiaError(f"the basis must be 'at' or 'wt', not {basis!r}")
    elements = _one_set([column for column in columns if column.role == "element"])
    formula = _formula_column(cells, columns)
    if len(elements) > 1 and (formula is None or _are_whole_alloys(cells, elements)):
        return _from_elements(cells, elements, _bases(cells, columns, elements, title, basis))
    if formula is None:
        raise MartensiaError(
            "no compositions found: name a column 'alloy', or have one column for each element"
        )
    return _from_formulas(cells, formula, _bases(cells, columns, [formula], title, basis))


def _one_set(elements: list[Column]) -> list[Column]:
    """Of the same amounts in both at.% and wt.%, the atomic ones."""
    atomic, weights = ([it for it in elements if basis_of(it.unit) == each] for each in _NAMES)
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
    has_balance = any(_BALANCE.fullmatch(word) for each in readings for word in each.word)
    return has_balance or bool(np.mean((totals > 45) | is_whole(totals)) >= 0.5)


def _bases(
    cells: pd.DataFrame, columns: list[Column], used: list[Column], title: str, given: Basis | None
) -> np.ndarray:
    """Each row's basis: "at", "wt", or empty if nothing states it."""
    stated = {basis for it in used for basis in bases_in(it.label) | {basis_of(it.unit)} if basis}
    if len(stated) > 1:
        raise MartensiaError("the element columns mix at.% and wt.%: use one for all")
    stated = stated or bases_in(title)
    if len(stated) > 1 and not given:
        raise MartensiaError("the title names both at.% and wt.%: say which with --basis")
    bases = np.full(len(cells), stated.pop() if len(stated) == 1 else given or "", dtype="U2")
    for column in columns:
        if column.role == "basis":
            _state_by_row(bases, cells[column.label].map(as_text))
    return bases


def _state_by_row(bases: np.ndarray, units: pd.Series) -> None:
    for unit in units.unique():
        if basis := basis_of(unit):
            bases[(units == unit).to_numpy()] = basis


def _from_formulas(cells: pd.DataFrame, column: Column, bases: np.ndarray) -> Compositions:
    typed = [as_text(cell) for cell in cells[column.label].tolist()]
    parts, errors = [], np.empty(len(typed), dtype=object)
    for basis in np.unique(bases).tolist():
        rows = np.flatnonzero(bases == basis)
        part, errors[rows] = parse_many([typed[row] for row in rows.tolist()], basis or None)
        parts.append(part.set_axis(rows))
    fractions = parts[0] if len(parts) == 1 else pd.concat(parts).sort_index().fillna(0.0)
    words = _in_words(bases, silent="at.% unless a formula says otherwise")
    understood = f"compositions from the column {column.label!r}, in {words}"
    return Compositions(typed, fractions.reset_index(drop=True), errors.tolist(), understood)


def _from_elements(cells: pd.DataFrame, columns: list[Column], bases: np.ndarray) -> Compositions:
    by_symbol: dict[str, Column] = {}
    for column in columns:
        if (first := by_symbol.setdefault(column.name, column)) != column:
            raise MartensiaError(
                f"{column.name} has two columns, {first.label!r} and {column.label!r}: rename one"
            )
    symbols = by_atomic_number(by_symbol)
    amounts = np.zeros((len(cells), len(symbols)))
    balance = np.zeros(amounts.shape, dtype=bool)
    errors = np.full(len(cells), None, dtype=object)
    units = [unit_key(column.unit) for column in columns]
    percent = np.full(len(cells), any(re.search("%|pct|percent|/o", unit) for unit in units))
    for place, column in enumerate(map(by_symbol.__getitem__, symbols)):
        read = read_numbers(cells[column.label])
        balance[:, place] = read.word.isin(filter(_BALANCE.fullmatch, read.word.unique()))
        odd_unit = read.unit.isin(
            [it for it in read.unit.unique() if it and not is_amount_unit(it)]
        )
        unread = (~read.word.isin(["", "none"]) & ~balance[:, place]) | odd_unit | (read.number < 0)
        for row in np.flatnonzero(unread):
            errors[row] = (
                f"{column.label}: {as_text(cells[column.label].iat[row])!r} is not an amount"
            )
        amounts[:, place] = read.number.where(~unread).fillna(0.0)
        percent |= (read.unit != "").to_numpy()
        _state_by_row(bases, read.unit)

    _fill_balance(amounts, balance, errors, percent, any("frac" in unit for unit in units))
    names = ", ".join(by_symbol)
    totals = amounts.sum(axis=1)
    for row in np.flatnonzero(~np.asarray(is_whole(totals)) & pd.isna(errors)):
        whole = 1 if totals[row] < 1.5 else 100
        short = f"the amounts add up to {totals[row]:g}, not {whole} (columns {names})"
        errors[row] = short if totals[row] else "the composition is missing"
    amounts[pd.notna(errors)] = 0.0
    fractions = pd.DataFrame(normalised(amounts), columns=symbols)
    if (by_weight := bases == "wt").any():
        fractions.loc[by_weight] = weight_to_atomic(fractions.loc[by_weight])
    fractions = fractions.loc[:, fractions.any()]
    words = _in_words(bases, silent="at.% (assumed: give --basis wt if they are by weight)")
    understood = f"compositions from the columns {names}, in {words}"
    return Compositions(formulas(fractions), fractions, errors.tolist(), understood)


def _fill_balance(
    amounts: np.ndarray, balance: np.ndarray, errors: np.ndarray, percent: np.ndarray, of_one: bool
) -> None:
    others, count = amounts.sum(axis=1), balance.sum(axis=1)
    left = np.round((1 if of_one else 100) - others, 12)
    unclear = ~percent & (others > 0) & (others < 1) & (not of_one)
    causes = {
        "only one element can be the balance": count > 1,
        "the other amounts leave nothing for the balance": left <= 0,
        "percentages or fractions? Say which in a header, as in 'Ni (at.%)'": unclear,
    }
    for cause, rows in causes.items():
        errors[rows & (count > 0) & pd.isna(errors)] = cause
    amounts += balance * left[:, None]


def _in_words(bases: np.ndarray, silent: str) -> str:
    return " or ".join(_NAMES.get(basis, silent) for basis in np.unique(bases).tolist())

"""Alloys from one column for each element, of which one may be the balance."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from martensia.alloys.amounts import is_whole
from martensia.alloys.elements import by_atomic_number
from martensia.alloys.fractions import normalised, weight_to_atomic
from martensia.errors import MartensiaError
from martensia.sheets.bases import bases_of_header, state_by_row
from martensia.sheets.headers import Column, symbol_as_typed
from martensia.sheets.layout import as_text
from martensia.sheets.numerals import read_numbers
from martensia.sheets.units import basis_of, is_amount_unit, unit_key

BALANCE = re.compile(r"(bal|balance|rem|remainder|rest)\.?")
_TOTAL = re.compile(r"\b(total|sum)\b", re.IGNORECASE)


def read_elements(
    cells: pd.DataFrame, columns: list[Column], others: list[Column], bases: np.ndarray
) -> tuple[pd.DataFrame, np.ndarray]:
    """Fractions and each row's error. A basis that a cell states is written to `bases`."""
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
    unknown = np.zeros(amounts.shape, dtype=bool)
    units = [unit_key(column.unit) for column in columns]
    percent = np.full(len(cells), any(re.search("%|pct|percent|/o", unit) for unit in units))
    for place, column in enumerate(map(by_symbol.__getitem__, symbols)):
        read = read_numbers(cells[column.label])
        balance[:, place] = read.word.isin(filter(BALANCE.fullmatch, read.word.unique()))
        odd_unit = read.unit.isin(
            [it for it in read.unit.unique() if it and not is_amount_unit(it)]
        )
        unread = (~read.word.isin(["", "none"]) & ~balance[:, place]) | odd_unit | (read.number < 0)
        for row in np.flatnonzero(unread).tolist():
            errors[row] = not_an_amount(cells, column, row)
        amounts[:, place] = read.number.where(~unread).fillna(0.0)
        percent |= (read.unit != "").to_numpy()
        unknown[:, place] = read.unknown
        state_by_row(bases, read.unit)

    # With a balance every row adds up, so the total can no longer reveal a misreading.
    if balance.any():
        _refuse_lost_amounts(cells, others)
        _refuse_doubtful_elements(
            cells, columns, np.compress(balance.any(axis=0), symbols).tolist()
        )
    for row, place in np.argwhere(unknown & balance.any(axis=1, keepdims=True)).tolist():
        errors[row] = not_an_amount(cells, by_symbol[symbols[place]], row)
    _fill_balance(amounts, balance, errors, percent, any("frac" in unit for unit in units))
    names = ", ".join(by_symbol)
    totals = amounts.sum(axis=1)
    for row in np.flatnonzero(~np.asarray(is_whole(totals)) & pd.isna(errors)).tolist():
        whole = 1 if totals[row] < 1.5 else 100
        short = f"the amounts add up to {totals[row]:g}, not {whole} (columns {names})"
        errors[row] = short if totals[row] else "the composition is missing"
    amounts[pd.notna(errors)] = 0.0
    fractions = pd.DataFrame(normalised(amounts), columns=symbols)
    if (by_weight := bases == "wt").any():
        fractions.loc[by_weight] = weight_to_atomic(fractions.loc[by_weight])
    return fractions.loc[:, fractions.any()], errors


def not_an_amount(cells: pd.DataFrame, column: Column, row: int) -> str:
    return f"{column.label}: {as_text(cells[column.label].iat[row])!r} is not an amount"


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


def _refuse_lost_amounts(cells: pd.DataFrame, others: list[Column]) -> None:
    for column in others:
        is_amount = bases_of_header(column) and not _TOTAL.search(column.label)
        if is_amount and read_numbers(cells[column.label]).number.notna().any():
            raise MartensiaError(
                f"{column.label!r} has amounts but names no element, so the balance is unknown: "
                "name it by its symbol, as in 'Hf (at.%)', or remove it"
            )


def _refuse_doubtful_elements(
    cells: pd.DataFrame, columns: list[Column], balanced: list[str]
) -> None:
    units = {column: basis_of(column.unit) or unit_key(column.unit) for column in columns}
    counts = Counter(units.values())
    usual = max(counts, key=lambda unit: (counts[unit], bool(basis_of(unit))))
    typed = [symbol_as_typed(column) for column in columns]
    one_case = "".join(typed).isupper() or "".join(typed).islower()
    for column, symbol in zip(columns, typed, strict=True):
        if basis_of(column.unit) or column.name in balanced:
            continue
        first = read_numbers(cells[column.label].iloc[:3]).number.tolist()
        doubts = {
            "its letter case is unlike the others'": symbol != column.name and not one_case,
            "its unit is unlike the others'": units[column] != usual and counts[usual] > 1,
            "it counts the rows": first in ([1, 2], [1, 2, 3]) or (first, symbol) == ([1], "N"),
        }
        for doubt in filter(doubts.__getitem__, doubts):
            raise MartensiaError(
                f"{column.label!r} may not be an element, since {doubt}, and the balance would "
                f"hide that: rename it, or give its unit, as in '{column.name} (at.%)'"
            )

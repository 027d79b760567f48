"""Read compositions as metallurgists type them. docs/compositions.md lists the notations."""

import re
import string
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from martensia.alloys.amounts import is_whole
from martensia.alloys.elements import ATOMIC_NUMBERS, SYMBOLS
from martensia.alloys.fractions import normalised, weight_to_atomic
from martensia.alloys.notation import Reading, read
from martensia.alloys.tokens import Basis
from martensia.errors import MartensiaError

MAX_LENGTH = 300

# Several of these would otherwise spell elements.
_PLACEHOLDERS = {"", "-", "NaN", "nan", "NAN", "NA", "na", "N/A", "n/a", "ND", "nd", "No", "None"}
_PLAIN_FORMULA = re.compile(r"(?:[A-Z][a-z]?[0-9]++(?:\.[0-9]++)?+)++")
_LETTERS_TO_SPACES = bytes.maketrans(string.ascii_letters.encode(), b" " * 52)


class _Entries(NamedTuple):
    """A sparse table of amounts."""

    rows: np.ndarray
    atomic_numbers: np.ndarray
    amounts: np.ndarray


def parse_composition(text: str, basis: Basis | None = None) -> dict[str, float]:
    """Atomic fractions by symbol, in typed order, without the elements whose amount is zero.

    `basis` applies to amounts whose text states none. Raises MartensiaError with the cause.
    """
    _check_basis(basis)
    amounts, by_weight = _read_cell(text, basis)
    symbols, fractions = _atomic_fractions(_entries({0: amounts}), np.array([by_weight]))
    found = dict(zip(symbols, fractions[0].tolist(), strict=True))
    return {symbol: found[symbol] for symbol in amounts if symbol in found}


def parse_many(
    texts: Iterable[object], basis: Basis | None = None
) -> tuple[pd.DataFrame, list[str | None]]:
    """A fractions frame with a row for each cell, and each row's message or None.

    A row that cannot be read is all zeros. The others equal `parse_composition` to the bit.
    """
    _check_basis(basis)
    cells = [_as_text(cell) for cell in texts]
    row_of: dict[str, int] = {}
    rows = [row_of.setdefault(cell, len(row_of)) for cell in cells]
    distinct = list(row_of)

    plain = _read_plain_formulas(distinct)
    unread = np.ones(len(distinct), dtype=bool)
    unread[plain.rows] = False
    by_weight = np.full(len(distinct), basis == "wt")
    errors: list[str | None] = [None] * len(distinct)
    others: dict[int, dict[str, float]] = {}
    for row in np.flatnonzero(unread).tolist():
        try:
            others[row], by_weight[row] = _read_cell(distinct[row], basis)
        except MartensiaError as error:
            errors[row] = str(error)

    entries = _Entries(*map(np.concatenate, zip(plain, _entries(others), strict=True)))
    symbols, fractions = _atomic_fractions(entries, by_weight)
    return pd.DataFrame(fractions[rows], columns=symbols), [errors[row] for row in rows]


def _check_basis(basis: Basis | None) -> None:
    if basis not in (None, "at", "wt"):
        raise MartensiaError(f"the basis must be 'at' or 'wt', not {basis!r}")


def _as_text(cell: object) -> str:
    if isinstance(cell, str):
        return str(cell).strip()
    return "" if pd.isna(cell) is True else str(cell)


def _read_cell(cell: object, basis: Basis | None) -> Reading:
    text = _as_text(cell)
    if len(text) > MAX_LENGTH:
        raise MartensiaError(f"a composition has at most {MAX_LENGTH} characters, not {len(text)}")
    if text in _PLACEHOLDERS:
        raise MartensiaError("the composition is missing")
    try:
        return read(text, basis)
    except MartensiaError as error:
        raise MartensiaError(f"cannot read {text!r}: {error}") from None


def _entries(amounts_by_row: dict[int, dict[str, float]]) -> _Entries:
    triples = [
        (row, ATOMIC_NUMBERS[symbol], amount)
        for row, amounts in amounts_by_row.items()
        for symbol, amount in amounts.items()
    ]
    rows, atomic_numbers, amounts = np.array(triples).reshape(-1, 3).T
    return _Entries(rows.astype(np.intp), atomic_numbers.astype(np.intp), amounts)


def _atomic_fractions(entries: _Entries, by_weight: np.ndarray) -> tuple[list[str], np.ndarray]:
    present = entries.amounts > 0
    atomic_numbers, columns = np.unique(entries.atomic_numbers[present], return_inverse=True)
    symbols = [SYMBOLS[number - 1] for number in atomic_numbers]
    amounts = np.zeros((len(by_weight), len(symbols)))
    amounts[entries.rows[present], columns] = entries.amounts[present]
    fractions = normalised(amounts)
    if by_weight.any():
        weights = pd.DataFrame(fractions[by_weight], columns=symbols)
        fractions[by_weight] = weight_to_atomic(weights).to_numpy()
    return symbols, fractions


def _read_plain_formulas(texts: list[str]) -> _Entries:
    """Read, as arrays, the texts like Ni50.3Ti49.7 that need no judgement. Leave out the rest."""
    matches = _PLAIN_FORMULA.fullmatch
    plain = [row for row, text in enumerate(texts) if len(text) <= MAX_LENGTH and matches(text)]
    joined = "\n".join([texts[row] for row in plain]).encode("ascii")
    codes = np.frombuffer(joined, dtype=np.uint8)
    capitals = np.flatnonzero((codes >= ord("A")) & (codes <= ord("Z")))
    rows = np.array(plain, dtype=np.intp)[np.flatnonzero(codes == ord("\n")).searchsorted(capitals)]
    atomic_numbers = _atomic_number_by_bytes()[codes[capitals], codes[capitals + 1]]
    numerals = joined.translate(_LETTERS_TO_SPACES).split()
    amounts = np.fromiter(map(float, numerals), dtype=float, count=len(numerals))

    accepted = np.asarray(is_whole(np.bincount(rows, amounts, minlength=len(texts))))
    accepted[rows[atomic_numbers == 0]] = False
    stride = len(SYMBOLS) + 1
    keys = np.sort(rows * stride + atomic_numbers)
    accepted[keys[1:][keys[1:] == keys[:-1]] // stride] = False
    kept = accepted[rows]
    return _Entries(rows[kept], atomic_numbers[kept], amounts[kept])


@cache
def _atomic_number_by_bytes() -> np.ndarray:
    """Atomic number by a capital and the next byte, which is a digit after a one-letter symbol."""
    table = np.zeros((128, 128), dtype=np.intp)
    for symbol, number in ATOMIC_NUMBERS.items():
        table[ord(symbol[0]), list((symbol[1:] or string.digits).encode())] = number
    return table

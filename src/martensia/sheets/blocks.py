"""A second header, whose rows must be neither dropped as a title nor read under other labels."""

import re
from collections.abc import Sequence
from typing import Any

from martensia.errors import MartensiaError
from martensia.sheets.headers import Column, read_headers, unit_in
from martensia.sheets.layout import Layout, Rows, as_text, is_formula, is_units_row
from martensia.sheets.units import bases_in

_NUMBER = re.compile(r"\s*[-+−]?\d[\d.,]*\s*")
_AMOUNT = re.compile(r"\d[\d.,]|^\d")  # which a label such as a0 lacks


def repeated_headers(rows: Rows, lines: Sequence[int], layout: Layout) -> set[int]:
    """The places of rows that repeat the head of the table. Refuses any other header."""
    if not any(layout.labels) or layout.first_row >= len(rows):
        return set()
    head = [_texts(row) for row in rows[: layout.first_row]]
    columns = read_headers(layout.labels, layout.units)
    for at, row in enumerate(head[:-1]):
        if _has_data_below(row, head[at + 1 :]):
            raise _two_headers(lines[at], lines[_place_of_header(head, layout)])

    known = {_folded(row) for row in head}
    wordy = {at: _texts(rows[at]) for at in _without_numbers(rows, layout.first_row, columns)}
    repeated = {at for at, row in wordy.items() if _folded(row) in known}
    for at, row in wordy.items():
        if at in repeated or at + 1 == len(rows):
            continue
        if _is_header(row, columns) or ({at - 1, at + 1} & repeated and _states_units(row)):
            raise _two_headers(lines[_place_of_header(head, layout)], lines[at])
    return repeated


def _two_headers(first: int, second: int) -> MartensiaError:
    return MartensiaError(
        f"line {second} is a second header, unlike that on line {first}: "
        "put all rows under one header, or each table in a file of its own"
    )


def _texts(row: Sequence[Any]) -> list[str]:
    return [as_text(cell) for cell in row]


def _folded(row: list[str]) -> str:
    return "\t".join(row).rstrip().casefold()


def _place_of_header(head: list[list[str]], layout: Layout) -> int:
    shared = [len({*row} & {*layout.labels} - {""}) for row in head]
    return shared.index(max(shared))


def _has_data_below(row: list[str], below: list[list[str]]) -> bool:
    if sum(map(bool, row)) < 2 or any(map(_NUMBER.fullmatch, row)):
        return False
    for place, column in enumerate(read_headers(row)):
        cells = [each[place] for each in below if place < len(each)]
        if column.role == "formula" and any(is_formula(cells)):
            return True
        if column.role in ("element", "quantity") and any(map(_NUMBER.fullmatch, cells)):
            return True
    return False


def _without_numbers(rows: Rows, first_row: int, columns: list[Column]) -> list[int]:
    """The rows that may be headers. One column rules out nearly all, which keeps this fast."""
    roles = [column.role for column in columns]
    found = [roles.index(role) for role in ("element", "formula") if role in roles]
    by_content = [at for at, it in enumerate(is_formula(_texts(rows[first_row]))) if it]
    place, has_amount = [*found, *by_content, 0][0], _AMOUNT.search
    keys = {
        at: cell
        for at, row in enumerate(rows[first_row:], first_row)
        if not has_amount(cell := str(row[place]) if place < len(row) else "")
    }
    distinct = list({*keys.values()})
    alloys = {text for text, it in zip(distinct, is_formula(distinct), strict=True) if it}
    return [
        at
        for at, key in keys.items()
        if key not in alloys and not any(_NUMBER.fullmatch(str(cell)) for cell in rows[at])
    ]


def _is_header(row: list[str], columns: list[Column]) -> bool:
    own = read_headers(row)
    names = {(it.role, it.name) for it in own if it.role}
    same_label = {it.label for it in own if not it.role} & {it.label for it in columns} - {""}
    # Sample B of pure Ti is an alloy, although both cells could head element columns.
    telling = any(role != "element" and len(name) > 1 for role, name in names)
    expects_numbers = any(column.role == "element" for column in columns)
    return len(names) + len(same_label) > 1 and (telling or expects_numbers or len(names) > 2)


def _states_units(row: list[str]) -> bool:
    return is_units_row(row) or any(unit_in(text) or bases_in(text) for text in row)

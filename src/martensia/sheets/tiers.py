"""A header of two tiers, such as "Temperature (°C)" over Ms and Af."""

import re
from collections.abc import Collection, Iterable
from itertools import pairwise, zip_longest

from martensia.sheets.headers import QUANTITIES, Column, read_headers, unit_in
from martensia.sheets.units import KINDS, is_amount_unit, is_unit, unit_key

_OF_THE_SHEET = re.compile(r"^\W*(at|wt|weight|mass)\b|compos|basis|\b(in|by)\s", re.IGNORECASE)


def joined(lower: list[str], upper: list[str]) -> list[str]:
    """The lower tier's labels, and the upper tier's where it has none."""
    return [own or above for own, above in zip_longest(lower, upper, fillvalue="")]


def is_lower_tier(row: list[str], header: list[str]) -> bool:
    """Whether the row below a header names more columns, and is neither units nor an alloy."""
    if all(is_unit(text) for text in row if text) or any(re.match(r"\W*\d", it) for it in row):
        return False
    upper, both = read_headers(header), read_headers(joined(row, header))
    if not {it.label for it in upper if it.role} <= {it.label for it in both}:
        return False
    names_more = sum(bool(it.role) for it in both) > sum(bool(it.role) for it in upper)
    return names_more and any(it.role for it in upper)


def title_in(upper: list[str], columns: list[Column], inherited: Collection[int]) -> list[str]:
    """The texts above the header that speak of the whole sheet, and not of the columns below."""
    texts = []
    for start, stop in _spans(upper, columns):
        was_used = any(start <= place < stop for place in inherited)
        is_heading = start > 0 and unit_in(upper[start]) and not _OF_THE_SHEET.search(upper[start])
        if not (is_heading or (was_used and is_amount_unit(unit_in(upper[start])))):
            texts.append(upper[start])
    return texts


def units_from_above(upper: list[str], columns: list[Column]) -> dict[int, str]:
    """Place → unit, for columns without one. A heading reaches to the next, while its unit fits."""
    units: dict[int, str] = {}
    for start, stop in _spans(upper, columns):
        if not (unit := unit_in(upper[start])) or start >= len(columns):
            continue
        # A title may stand alone in the first cell, or be split at a comma: "Melts, in wt.%".
        if is_amount_unit(unit) and (not any(upper[1:]) or upper[start].startswith("in ")):
            continue
        if columns[start].label == upper[start]:  # the column's own header, and not a span
            continue
        span: list[int] = []
        for place, column in enumerate(columns[start:stop], start):
            if column.role and (not _fits(unit, column) or (span and column.role == "formula")):
                break
            if column.role or span:
                span.append(place)
        while span and not columns[span[-1]].role and stop == len(columns):
            span.pop()  # nothing says how far the last heading reaches
        units |= {place: unit for place in span if not columns[place].unit}
    return units


def _spans(upper: list[str], columns: list[Column]) -> Iterable[tuple[int, int]]:
    return pairwise([*(place for place, text in enumerate(upper) if text), len(columns)])


def _fits(unit: str, column: Column) -> bool:
    if column.role == "quantity":
        return unit_key(unit) in KINDS.get(QUANTITIES[column.name][0], {})
    return is_amount_unit(unit) and column.role in ("element", "formula")

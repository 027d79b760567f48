"""Find the header, the title above it and the units row below it."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from martensia.alloys.parsing import parse_many
from martensia.sheets.headers import read_headers
from martensia.sheets.tiers import is_lower_tier, joined, title_in, units_from_above
from martensia.sheets.units import is_amount_unit, is_unit

HEAD_ROWS = 50
# A word such as "beta" would read as Be and Ta.
_UNLIKE_A_WORD = re.compile(r"[A-Z].*\d|\d[A-Z]|[a-z]\d|[a-z][ -]?[A-Z]")
Rows = Sequence[Sequence[Any]]


class Layout(NamedTuple):
    """`evidence` counts the headers that were recognised, and is 0 if there is no alloy at all.

    `from_above` has the place of each column whose unit comes from the header's upper tier.
    """

    title: str
    labels: list[str]
    units: list[str]
    first_row: int
    evidence: float
    from_above: tuple[int, ...] = ()


def as_text(cell: Any) -> str:
    return cell.strip() if isinstance(cell, str) else "" if pd.isna(cell) is True else str(cell)


def find_layout(rows: Rows) -> Layout:
    """`rows` are the first rows that are not empty."""
    texts = [[as_text(cell) for cell in row] for row in rows[:HEAD_ROWS]]
    scores = [_header_score(row) for row in texts]
    if any(scores):
        return _with_header(texts, scores.index(max(scores)), max(scores))
    for number, row in enumerate(texts):
        if not any(found := is_formula(row)):
            continue
        place = found.index(True)
        _, errors = parse_many(["".join(it[place : place + 1]) for it in texts[:number]], "at")
        headers = [at for at in range(number) if errors[at] and not is_units_row(texts[at])]
        if not headers:
            return Layout("", [""] * len(row), [""] * len(row), 0, 0.5)
        # The fullest row above is the header. Any after it are alloys that cannot be read.
        return _with_header(texts, max(headers, key=lambda at: sum(map(bool, texts[at]))), 0.5)
    return Layout("", [], [], 0, 0)


def is_formula(texts: Sequence[str]) -> list[bool]:
    """Which texts are surely compositions: two elements or more, and not just a word or a code."""
    fractions, _ = parse_many(texts, "at")
    several = (fractions.to_numpy() > 0).sum(axis=1) > 1
    written_so = [len(text) > 3 and bool(_UNLIKE_A_WORD.search(text)) for text in texts]
    return (several & np.array(written_so, dtype=bool)).tolist()


def is_units_row(row: Sequence[str]) -> bool:
    """Beside the units it may hold a word such as Units, but no number."""
    filled = [text for text in row if text.strip("-–—[]() ")]
    others = [text for text in filled if not is_unit(text)]
    has_digits = any(character.isdigit() for text in others for character in text.split("/")[0])
    return len(filled) > len(others) and not has_digits and not any(is_formula(others))


def _header_score(row: list[str]) -> float:
    if all(is_unit(text) for text in row if text):
        return 0
    columns = read_headers(row)
    elements = len({column.name for column in columns if column.role == "element"})
    compositions = elements * (elements > 1) + any(column.role == "formula" for column in columns)
    recognised = sum(bool(column.role) for column in columns)
    if not compositions or sum(is_formula(row)) >= recognised:  # as in "Material, NiTi"
        return 0
    return compositions + recognised / 100 + sum(map(bool, row)) / 1e4


def _with_header(texts: list[list[str]], at: int, evidence: float) -> Layout:
    if at + 1 < len(texts) and is_lower_tier(texts[at + 1], texts[at]):
        at += 1
    above, below = texts[at - 1] if at else [], texts[at + 1] if at + 1 < len(texts) else []
    has_tiers = any(above[1:])  # a title stands alone, in the first column
    labels = joined(texts[at], above) if has_tiers else list(texts[at])
    # Samples may be named A or C, so a unit counts only below a header that can have one.
    has_units = is_units_row(below) and any(
        is_amount_unit(text) or (is_unit(text) and column.role in ("element", "quantity"))
        for column, text in zip(read_headers(labels), below, strict=False)
    )
    stated = [text.strip("-–—[]() ") for text in below] if has_units else []
    # A cell that is merged with the one below repeats its label there.
    padded = zip(stated + [""] * len(labels), labels, strict=False)
    units = ["" if unit == label.strip("()") else unit for unit, label in padded]
    columns = read_headers(labels, units)
    inherited = units_from_above(above, columns)
    units = [inherited.get(place, unit) for place, unit in enumerate(units)]
    remarks = [*texts[: max(at - 1, 0)], title_in(above, columns, inherited)]
    title = "\n".join(" ".join(filter(None, row)) for row in remarks)
    return Layout(title, labels, units, at + 1 + has_units, evidence, tuple(inherited))

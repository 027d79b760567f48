"""Merged cells of a workbook, of which only the first holds the value."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

_RANGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)["']\s*/?>""")
_SHARED_NUMBER = "#MERGED"


def with_merged_cells(
    rows: Iterable[tuple[int, tuple[Any, ...]]], worksheet: Any
) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """A value holds for each row that it covers. A number across columns belongs to none alone."""
    waiting = sorted(_ranges(worksheet), key=lambda bounds: -bounds[1])
    current: list[tuple[int, int, int, Any]] = []
    for line, row in rows:
        while waiting and waiting[-1][1] <= line:
            left, top, right, bottom = waiting.pop()
            if top == line and left <= len(row) and row[left - 1] is not None:
                current.append((left, right, bottom, row[left - 1]))
        current = [each for each in current if each[2] >= line]
        cells = list(row)
        for left, right, _, value in current:
            across = right - left if isinstance(value, int | float) else 0
            cells += [None] * (left + across - len(cells))
            cells[left - 1 : left + across] = [value] + [_SHARED_NUMBER] * across
        yield line, tuple(cells)


def _ranges(worksheet: Any) -> list[tuple[int, int, int, int]]:
    from openpyxl.utils import range_boundaries

    # openpyxl lists them only for a workbook that it has loaded whole.
    with worksheet._get_source() as source:
        return [range_boundaries(found.decode()) for found in _RANGE.findall(source.read())]

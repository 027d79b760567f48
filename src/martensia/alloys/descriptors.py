"""Composition-weighted statistics of element properties.

With atomic fractions c and a property p:

    mean = Σ c p        spread = √(Σ c (p − mean)²)        deviation = Σ c |p − mean|

`maximum`, `minimum` and `range` run over the elements present, and `main` is the value of the
most abundant one. Columns are grouped by statistic: all the means, then all the spreads, and so on.
A gap in a table gives NaN in that property's columns for the rows that hold the element.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from martensia.alloys.elements import element_table, jarvis_table
from martensia.alloys.fractions import ordered_values
from martensia.compiled import compiled
from martensia.errors import MartensiaError

KINDS = ("mean", "spread", "deviation", "range", "maximum", "minimum", "main")
_MEAN, _SPREAD, _DEVIATION, _RANGE, _MAXIMUM, _MINIMUM, _MAIN, _ENTROPY, _COUNT = range(9)

# An element fades into the extremes and the count between 0 and this fraction (0.05 at.%).
TRACE = 5e-4

COMPACT_PROPERTIES = (
    "Number",
    "AtomicWeight",
    "Column",
    "Row",
    "Electronegativity",
    "MiracleRadius",
    "MeltingT",
    "NValence",
    "Density",
)
COMPACT_KINDS = ("mean", "spread", "range")
JARVIS_KINDS = ("mean", "deviation", "range", "maximum", "minimum", "main")


def statistics(frame: pd.DataFrame, table: pd.DataFrame, kinds: Sequence[str]) -> np.ndarray:
    """Each of `kinds` for each column of `table`, which is indexed by symbol."""
    return _evaluate(frame, table, _plan(table, kinds))


def statistic_labels(table: pd.DataFrame, kinds: Sequence[str]) -> list[str]:
    """Names of the columns of `statistics`, such as "mean Density"."""
    return [f"{kind} {name}" for kind in kinds for name in table.columns]


def compact_statistics(frame: pd.DataFrame) -> np.ndarray:
    """Mean, spread and range of nine properties, then −Σ c ln c and the element count."""
    table = _compact_table()
    plan = np.vstack([_plan(table, COMPACT_KINDS), [(_ENTROPY, 0), (_COUNT, 0)]])
    return _evaluate(frame, table, plan)


def compact_labels() -> list[str]:
    """Names of the 29 columns of `compact_statistics`."""
    return [*statistic_labels(_compact_table(), COMPACT_KINDS), "entropy", "element count"]


def jarvis_statistics(
    frame: pd.DataFrame, columns: Sequence[int] | np.ndarray | None = None
) -> np.ndarray:
    """Six statistics of the 438 JARVIS properties, or only `columns` of those 2,628."""
    table = jarvis_table()
    plan = _plan(table, JARVIS_KINDS)
    return _evaluate(frame, table, plan if columns is None else plan[list(columns)])


def jarvis_labels() -> list[str]:
    """Names of all the columns of `jarvis_statistics`."""
    return statistic_labels(jarvis_table(), JARVIS_KINDS)


@cache
def _compact_table() -> pd.DataFrame:
    table = element_table(COMPACT_PROPERTIES)
    covalent = element_table(["CovalentRadius"])["CovalentRadius"]
    return table.fillna({"MiracleRadius": covalent})


def _plan(table: pd.DataFrame, kinds: Sequence[str]) -> np.ndarray:
    """One (statistic, property) pair of indices for each output column."""
    for kind in kinds:
        if kind not in KINDS:
            raise MartensiaError(f"{kind} is not a statistic: choose from {', '.join(KINDS)}")
    pairs = [(KINDS.index(kind), column) for kind in kinds for column in range(table.shape[1])]
    return np.array(pairs, dtype=np.int64).reshape(-1, 2)


def _evaluate(frame: pd.DataFrame, table: pd.DataFrame, plan: np.ndarray) -> np.ndarray:
    symbols, fractions = ordered_values(frame)
    needed, position = np.unique(plan[:, 1], return_inverse=True)
    properties = table.reindex(symbols).to_numpy(dtype=float).take(needed, axis=1)
    result = np.empty((len(frame), len(plan)))
    if result.size:
        picks = (plan[:, 0] * len(needed) + position).astype(np.uint64)
        compiled(_fill, steps=30 * len(frame) * len(needed))(fractions, properties, picks, result)
    return result


def _fill(
    fractions: np.ndarray, properties: np.ndarray, picks: np.ndarray, result: np.ndarray
) -> None:
    """Work out every statistic of a row in `work`, then copy out the flat positions `picks`.

    Sums skip absent elements and run in atomic-number order, so a row's bits don't depend on
    the batch. NaN reaches the extremes through the mean.
    """
    element_count, width = properties.shape
    flat = np.empty((_COUNT + 1) * width)
    work = flat.reshape(_COUNT + 1, width)
    mean, spread, deviation = work[_MEAN], work[_SPREAD], work[_DEVIATION]
    highest, lowest = work[_MAXIMUM], work[_MINIMUM]
    present = np.empty(element_count, np.int64)
    for row in range(len(fractions)):
        found, largest, entropy, count = 0, 0.0, 0.0, 0.0
        for element in range(element_count):
            if fractions[row, element] > 0:
                present[found] = element
                found += 1
                largest = max(largest, fractions[row, element])
        if found == 0:
            result[row] = np.nan
            continue

        for p in range(width):
            mean[p], spread[p], deviation[p] = 0.0, 0.0, 0.0
            highest[p], lowest[p] = -np.inf, np.inf
        for k in range(found):
            share, values = fractions[row, present[k]], properties[present[k]]
            for p in range(width):
                mean[p] += share * values[p]

        main = 0
        for k in range(found):
            share, values = fractions[row, present[k]], properties[present[k]]
            fade = min(share / TRACE, 1.0)
            entropy -= share * math.log(share)
            count += fade
            # Near-ties go to the higher atomic number, so a trace cannot flip Ni50Ti50 to Ti.
            if share > largest - TRACE:
                main = present[k]
            for p in range(width):
                offset = values[p] - mean[p]
                spread[p] += share * offset * offset
                deviation[p] += share * abs(offset)
                faded = values[p] - (1.0 - fade) * offset
                highest[p] = highest[p] if faded < highest[p] else faded
                lowest[p] = lowest[p] if faded > lowest[p] else faded

        for p in range(width):
            spread[p] = math.sqrt(spread[p])
            work[_RANGE, p] = highest[p] - lowest[p]
            work[_MAIN, p] = properties[main, p]
        work[_ENTROPY, 0], work[_COUNT, 0] = entropy, count
        for column in range(len(picks)):
            result[row, column] = flat[picks[column]]

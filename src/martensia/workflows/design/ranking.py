"""From many alloys to a few: a varied short list, and the experiments to do next."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from martensia.alloys.fractions import systems
from martensia.surrogates.predictors import Array
from martensia.workflows.design.chance import error_quantile, half_width
from martensia.workflows.design.specification import Objective, Specification

Rows = NDArray[np.intp]

CAUTION = 0.75  # an objective is judged by the value that has this chance of being bettered
CONTENDING = 0.5  # a contender has at least this share of the best probability
_HOPELESS = 0.25
_PER_ELEMENT = 0.93  # so that an addition has to earn its place
# Distances are Euclidean in atomic fractions: swapping 2 at.% moves an alloy by 0.028.
_SPACINGS = (0.035, 0.014, 0.005, 1e-9)
_PER_SYSTEM = 3
_POOL_PER_PLACE = 4
_HALF_NEW = 0.03
_REACH_OF_A_PICK = 0.15
_SAME_SYSTEM = 0.25


def losses(properties: pd.DataFrame, objectives: Sequence[Objective]) -> Array:
    """A column for each objective, lower being better, so that a wide interval counts against."""
    columns = [
        it.loss(properties[it.name].to_numpy(float))
        + error_quantile(CAUTION) * half_width(properties, it.name)
        for it in objectives
    ]
    return np.reshape(columns, (len(objectives), len(properties))).T


def merit(fractions: pd.DataFrame, probability: Array, loss: Array) -> Array:
    """The probability, times a factor for the objectives and one for each element in the melt.

    The first falls by e for each standard deviation that an alloy is behind the best contender.
    No objective makes up for being hopeless.
    """
    score = probability * _PER_ELEMENT ** np.count_nonzero(fractions.to_numpy(), axis=1)
    if loss.shape[1]:
        contenders = loss[probability >= CONTENDING * probability.max()]
        behind = np.maximum(loss - contenders.min(axis=0), 0) / (contenders.std(axis=0) + 1e-12)
        score *= np.exp(-np.minimum(behind.mean(axis=1), 50))
    return score * (probability >= _HOPELESS * probability.max())


def shortfall(properties: pd.DataFrame, specification: Specification) -> Array:
    """How far predictions lie outside the windows, in typical half-widths of each property.

    Far from a window the likeliest alloy is only the most uncertain, so this says what is nearest.
    """
    total = np.zeros(len(properties))
    for window in specification.windows:
        values = properties[window.name].to_numpy(float)
        typical = np.median(half_width(properties, window.name)) or 1.0
        total += np.abs(values - values.clip(window.low, window.high)) / typical
    for name, wanted in specification.classes.items():
        total += np.where(properties[name] == wanted, 0, properties[f"{name}_probability"])
    return total


def pareto_fronts(costs: Array) -> Rows:
    """1 for rows that no other beats in every column, 2 for those beaten only by these, ..."""
    fronts = np.zeros(len(costs), np.intp)
    for row in np.lexsort(costs.T):  # whatever beats a row comes before it
        better = (costs <= costs[row]).all(axis=1) & (costs < costs[row]).any(axis=1)
        fronts[row] = 1 + fronts[better].max(initial=0)
    return fronts


def shortlist(
    fractions: pd.DataFrame, probability: Array, loss: Array, met: NDArray[np.bool_], count: int
) -> tuple[Rows, Rows]:
    """Up to `count` distinct alloys, by Pareto front and then by merit, and their fronts.

    They are contenders among the alloys that are predicted to meet the specification.
    """
    rows = np.flatnonzero(met & (probability >= CONTENDING * probability[met].max()))
    score = merit(fractions.iloc[rows], probability[rows], loss[rows])
    pool = rows[varied(fractions.iloc[rows], score, count, _POOL_PER_PLACE * count)]
    fronts = pareto_fronts(np.column_stack([-probability[pool], loss[pool]]))
    best = np.argsort(fronts, kind="stable")[:count]
    return pool[best], fronts[best]


def varied(fractions: pd.DataFrame, score: Array, fewest: int, most: int) -> Rows:
    """The best rows that lie apart, a few to a system, and closer only to reach `fewest`."""
    points, (codes, names) = fractions.to_numpy(), pd.factorize(systems(fractions))
    per_system = max(_PER_SYSTEM, math.ceil(most / len(names)))
    picked: list[int] = []
    apart = np.full(len(points), np.inf)
    for spacing, limit in [*((each, per_system) for each in _SPACINGS), (_SPACINGS[-1], most)]:
        while len(picked) < (most if spacing == _SPACINGS[0] else fewest):
            has_room = np.bincount(codes[picked], minlength=len(names)) < limit
            if not (allowed := (apart >= spacing) & has_room[codes]).any():
                break
            picked.append(int(np.argmax(np.where(allowed, score, -np.inf))))
            apart = np.minimum(apart, _distances(points, picked[-1]))
    rows = np.array(picked, np.intp)
    return rows[np.argsort(-score[rows], kind="stable")]


def next_experiments(fractions: pd.DataFrame, score: Array, distance: Array, count: int) -> Rows:
    """Rows by `score` × novelty, which grows with the `distance` to anything measured.

    Intervals widen with that distance, so it is the part of the uncertainty that a measurement
    removes. Each pick lowers the worth of its neighbours and its system, for a varied batch.
    """
    points, worth = fractions.to_numpy(), score * distance / (distance + _HALF_NEW)
    codes = pd.factorize(systems(fractions))[0]
    picked: list[int] = []
    while len(picked) < count and worth.max() > 0:
        picked.append(int(worth.argmax()))
        worth = worth * -np.expm1(-((_distances(points, picked[-1]) / _REACH_OF_A_PICK) ** 2))
        worth[codes == codes[picked[-1]]] *= _SAME_SYSTEM
    return np.array(picked, np.intp)


def _distances(points: Array, row: int) -> Array:
    return np.linalg.norm(points - points[row], axis=1)

"""The applicability domain: how far an alloy is from those that a model has seen."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from martensia.alloys.elements import by_atomic_number
from martensia.alloys.fractions import ordered_values, systems
from martensia.alloys.sublattice import nickel_excess
from martensia.compiled import compiled

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Placement:
    """What sets the size of an error: how new each alloy is, and how rich in nickel."""

    distance: Array
    known_system: NDArray[np.bool_]
    nickel_excess: Array


class Points:
    """Compositions with what a placement needs of them, worked out once for any number of uses."""

    def __init__(self, fractions: pd.DataFrame) -> None:
        self._fractions = fractions
        self._elements, self._values = ordered_values(fractions)
        self._system_of_row, self._systems = pd.factorize(systems(fractions))

    def among(self, training: "Points") -> Placement:
        elements = by_atomic_number({*self._elements, *training._elements})
        distance = nearest_rows(self._over(elements), training._over(elements))[0]
        known = pd.Index(self._systems).isin(training._systems)[self._system_of_row]
        return Placement(distance, known, self._nickel_excess)

    @cached_property
    def _nickel_excess(self) -> Array:
        return nickel_excess(self._fractions)

    def _over(self, elements: list[str]) -> Array:
        if elements == self._elements:
            return self._values
        values = np.zeros((len(self._values), len(elements)))
        values[:, [elements.index(element) for element in self._elements]] = self._values
        return values


@dataclass(frozen=True, eq=False)
class Domain:
    """Distances are Euclidean in atomic fractions.

    `radius` is the 95th percentile of each training row's distance to another system.
    """

    elements: tuple[str, ...]
    compositions: Array
    radius: float

    @classmethod
    def around(cls, fractions: pd.DataFrame) -> Self:
        elements, rows = ordered_values(fractions.loc[:, fractions.any()])
        codes = pd.factorize(systems(fractions))[0]
        to_other_system = np.empty(len(rows))
        for code in range(codes.max() + 1):
            own = codes == code
            to_other_system[own] = nearest_rows(rows[own], rows[~own])[0]
        radius = np.percentile(to_other_system, 95) if codes.max() else 0.0
        return cls(tuple(elements), np.unique(rows, axis=0), float(radius))

    @cached_property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.compositions, columns=list(self.elements))

    @cached_property
    def points(self) -> Points:
        return Points(self.frame)

    def place(self, fractions: pd.DataFrame) -> Placement:
        return Points(fractions).among(self.points)

    def unseen_elements(self, fractions: pd.DataFrame) -> pd.DataFrame:
        """The amounts of elements that no training alloy holds."""
        return fractions.drop(columns=list(self.elements), errors="ignore")

    def ratio(self, fractions: pd.DataFrame) -> Array:
        """Distance over radius: inside at 1 or less. An element never seen is always outside."""
        outside = self.unseen_elements(fractions).any(axis=1).to_numpy() | (self.radius == 0)
        return np.where(outside, np.inf, self.place(fractions).distance / (self.radius or 1))


def place(fractions: pd.DataFrame, training: pd.DataFrame) -> Placement:
    return Points(fractions).among(Points(training))


def nearest_rows(asked: Array, seen: Array) -> tuple[Array, NDArray[np.intp]]:
    """Distance to, and index of, the nearest row of `seen` for each row of `asked`."""
    return compiled(_nearest_rows, steps=5 * len(asked) * len(seen))(asked, seen)


def _nearest_rows(asked: Array, seen: Array) -> tuple[Array, NDArray[np.intp]]:
    """Alloys are sparse, so zeros are skipped."""
    distance, nearest = np.full(len(asked), np.inf), np.zeros(len(asked), np.intp)
    if len(seen) == 0:
        return distance, nearest
    columns = np.ascontiguousarray(seen.T)
    norms = np.zeros(len(seen))
    for column in columns:
        norms += column * column
    squares = np.empty(len(seen))
    for row in range(len(asked)):
        for k in range(len(seen)):
            squares[k] = norms[k]
        for element in range(asked.shape[1]):
            amount, column = asked[row, element], columns[element]
            if amount > 0:
                for k in range(len(seen)):
                    squares[k] += amount * (amount - 2 * column[k])
        best, least = 0, np.inf
        for k in range(len(seen)):
            if squares[k] < least:
                best, least = k, squares[k]
        distance[row], nearest[row] = np.sqrt(max(least, 0.0)), best
    return distance, nearest

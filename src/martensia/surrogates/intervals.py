"""90% intervals, calibrated on errors that were made on held-out groups."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from martensia.surrogates.predictors import Array

COVERAGE = 0.9
_FLOORS = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0)


@dataclass(frozen=True)
class Growth:
    """half-width = factor · √(floor + distance to the nearest training alloy)."""

    factor: float
    floor: float

    def __call__(self, distance: Array) -> Array:
        return self.factor * np.sqrt(self.floor + distance)

    @classmethod
    def calibrate(cls, errors: Array, distance: Array) -> Self:
        """The factor is the scaled errors' quantile, and the floor has the least pinball loss."""

        def loss(growth: Self) -> float:
            miss = errors - growth(distance)
            return float(np.maximum(COVERAGE * miss, (COVERAGE - 1) * miss).mean())

        scaled = {floor: errors / np.sqrt(floor + distance) for floor in _FLOORS}
        return min(
            (
                cls(float(np.quantile(values, COVERAGE, method="higher")), floor)
                for floor, values in scaled.items()
            ),
            key=loss,
        )


@dataclass(frozen=True)
class Intervals:
    """One calibration for systems that the model has seen, and one for those it has not."""

    known: Growth
    unseen: Growth

    def half_width(self, distance: Array, known_system: NDArray[np.bool_]) -> Array:
        known = self.known(distance)
        return np.where(known_system, known, np.maximum(known, self.unseen(distance)))

    @classmethod
    def calibrate(cls, errors: Array, distance: Array, known_system: NDArray[np.bool_]) -> Self:
        """`errors` are absolute. A kind with too few of its own is calibrated on all of them."""
        growths = []
        for rows in (known_system, ~known_system):
            enough = rows if rows.sum() >= 1 / (1 - COVERAGE) else np.ones_like(rows)
            growths.append(Growth.calibrate(errors[enough], distance[enough]))
        return cls(*growths)

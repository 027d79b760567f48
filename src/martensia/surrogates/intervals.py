"""90% intervals, calibrated on errors that were made on held-out groups."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray

from martensia.surrogates.predictors import Array
from martensia.validation.domain import Placement

COVERAGE = 0.9
_FLOORS = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0)
_NICKEL_GAINS = (0.0, 2.0, 4.0, 8.0, 16.0)
# A gain has to take this share off the loss. A smaller saving is chance, on a hundred rows.
_WORTH_A_GAIN = 0.1


@dataclass(frozen=True)
class Growth:
    """half-width = factor · √(floor + distance to the training alloys) · (1 + gain · Ni excess).

    Ni-rich alloys scatter more: ageing and small errors of composition move them far.
    """

    factor: float
    floor: float
    gain: float

    def __call__(self, place: Placement) -> Array:
        nickel = 1 + self.gain * place.nickel_excess
        return self.factor * np.sqrt(self.floor + place.distance) * nickel

    @classmethod
    def calibrate(cls, errors: Array, place: Placement, rows: NDArray[np.bool_]) -> Self:
        """The shape with the least pinball loss on `rows`, scaled to cover 90% of them."""
        # The conformal level: a little above 90% on few rows, so that a fresh one is covered.
        level, options = min(COVERAGE * (1 + 1 / rows.sum()), 1.0), []
        for floor, gain in product(_FLOORS, _NICKEL_GAINS):
            shape = cls(1.0, floor, gain)
            widths = shape(place)[rows]
            factor = float(np.quantile(errors[rows] / widths, level, method="inverted_cdf"))
            miss = errors[rows] - factor * widths
            loss = np.maximum(COVERAGE * miss, (COVERAGE - 1) * miss).mean()
            options.append((loss / (1 - _WORTH_A_GAIN * (gain > 0)), replace(shape, factor=factor)))
        return min(options, key=lambda option: option[0])[1]


@dataclass(frozen=True)
class Intervals:
    """One calibration for systems that the model has seen, and one for those it has not."""

    known: Growth
    unseen: Growth

    def half_width(self, place: Placement) -> Array:
        known = self.known(place)
        return np.where(place.known_system, known, np.maximum(known, self.unseen(place)))

    @classmethod
    def calibrate(cls, errors: Array, place: Placement) -> Self:
        """`errors` are absolute. A kind with too few of its own is calibrated on all of them."""
        kinds = (place.known_system, ~place.known_system)
        enough = (rows | (rows.sum() < 1 / (1 - COVERAGE)) for rows in kinds)
        return cls(*(Growth.calibrate(errors, place, rows) for rows in enough))

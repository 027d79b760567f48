"""The probability that an alloy meets a specification, from its predictions and 90% intervals.

Each model's error is Student's t with two degrees of freedom, scaled to its interval: out-of-fold
errors have tails about that heavy. Models err independently, but Ms to Af share the errors of T0,
H and the width.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from martensia.surrogates.intervals import COVERAGE
from martensia.surrogates.predictors import Array
from martensia.workflows.design.specification import Specification, Window
from martensia.workflows.properties import OFFSETS

_OF_T0 = OFFSETS | {"T0": (0.0, 0.0)}
_SLICES = {"H": 14, "width": 8}
_FAR = 1e9  # in place of an infinite number of scales


def chance(properties: pd.DataFrame, specification: Specification) -> Array:
    """For each row of `predict_properties`, in K. It is NaN where a prediction is missing."""
    windows = {window.name: window for window in specification.windows}
    result = np.ones(len(properties))
    if coupled := [windows.pop(name) for name in _OF_T0 if name in windows]:
        hysteresis, width = (windows.pop(name, Window(name)) for name in _SLICES)
        result *= _chance_of_temperatures(properties, coupled, hysteresis, width)
    for name, window in windows.items():
        below = _Error(properties, name).below
        result *= below(window.high) - below(window.low)
    for name, wanted in specification.classes.items():
        sure = properties[f"{name}_probability"].to_numpy(float)
        result *= np.where(properties[name] == wanted, sure, 1 - sure)
    return result


def half_width(properties: pd.DataFrame, name: str) -> Array:
    """The longer side of the interval, since a bound may have cut the other."""
    value, low, high = (properties[name + end].to_numpy(float) for end in ("", "_lo", "_hi"))
    return np.maximum(high - value, value - low)


def error_quantile(level: Array | float) -> Array:
    """The error that has probability `level` below it, in half-widths."""
    return _t_quantile(level) / _t_quantile((1 + COVERAGE) / 2)


class _Error:
    """The distribution of one property's true value, for each alloy."""

    def __init__(self, properties: pd.DataFrame, name: str) -> None:
        self.centre = properties[name].to_numpy(float)
        self.half_width = np.maximum(half_width(properties, name), 1e-12)
        self._per_unit = _t_quantile((1 + COVERAGE) / 2) / self.half_width

    def below(self, value: Array | float) -> Array:
        t = np.clip((value - self.centre) * self._per_unit, -_FAR, _FAR)
        return 0.5 + 0.5 * t / np.sqrt(2 + t * t)


def _t_quantile(level: Array | float) -> Array:
    return (2 * level - 1) / np.sqrt(2 * level * (1 - level))


def _chance_of_temperatures(
    properties: pd.DataFrame, windows: list[Window], hysteresis: Window, width: Window
) -> Array:
    """For a given H and width, all the windows together are one window on T0."""
    below, total = _Error(properties, "T0").below, np.zeros(len(properties))
    widths = list(_slices(properties, width))
    for h, h_share in _slices(properties, hysteresis):
        for w, w_share in widths:
            shifts = [(it, _OF_T0[it.name][0] * h + _OF_T0[it.name][1] * w) for it in windows]
            low: Array = np.maximum.reduce([it.low - shift for it, shift in shifts])
            high: Array = np.minimum.reduce([it.high - shift for it, shift in shifts])
            total += h_share * w_share * np.maximum(below(high) - below(low), 0)
    return total


def _slices(properties: pd.DataFrame, window: Window) -> Iterator[tuple[Array, Array]]:
    """The window, cut into equally likely slices: the median and probability of each."""
    if window.name not in properties:
        yield np.zeros(len(properties)), np.ones(len(properties))
        return
    error = _Error(properties, window.name)
    edges = np.linspace(error.below(window.low), error.below(window.high), _SLICES[window.name] + 1)
    for start, stop in pairwise(edges):
        middle = np.clip((start + stop) / 2, 1 / _FAR, 1 - 1 / _FAR)
        yield np.maximum(error.centre + error.half_width * error_quantile(middle), 0), stop - start

"""Checks on numbers that come from users. Each returns the value as a plain Python number."""

import math
import reprlib
from numbers import Integral, Real

from martensia.errors import MartensiaError


def shown(value: object) -> str:
    """A short form of any value, for a one-line message."""
    return " ".join(reprlib.repr(value).split())


def finite(name: str, value: object) -> float:
    if isinstance(value, Real) and not isinstance(value, bool):
        try:
            if math.isfinite(value):
                return float(value)
        except OverflowError:  # An integer beyond the range of floats.
            pass
    raise MartensiaError(f"{name} must be a finite number, not {shown(value)}")


def positive(name: str, value: object) -> float:
    number = finite(name, value)
    if number <= 0:
        raise MartensiaError(f"{name} must be positive, not {number:g}")
    return number


def non_negative(name: str, value: object) -> float:
    number = finite(name, value)
    if number < 0:
        raise MartensiaError(f"{name} must not be negative, not {number:g}")
    return number


def between(name: str, value: object, low: float, high: float) -> float:
    number = finite(name, value)
    if not low < number < high:
        raise MartensiaError(f"{name} must lie between {low:g} and {high:g}, not {number:g}")
    return number


def whole(name: str, value: object, low: int, high: float = math.inf) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
    raise MartensiaError(f"{name} must be a whole number {span}, not {shown(value)}")

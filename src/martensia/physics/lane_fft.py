"""Sixteen complex FFTs at once, one in each lane, for lengths that are powers of two.

A strip has the shape (length, 2 WIDTH), with the real parts first. The forward transform leaves
its waves in bit-reversed order and the inverse takes them so, which saves sorting them.
"""

from typing import Any

import numpy as np
from numba import njit

from martensia.physics.lanes import WIDTH, load, store, transpose_tile

# A block of this many rows goes through all its stages while it is in the first-level cache.
_CACHED_ROWS = 256

_inlined: Any = njit(forceinline=True)


def twiddles(length: int) -> np.ndarray:
    return np.exp(-2j * np.pi * np.arange(length) / length).astype(np.complex64)


def wave_order(length: int) -> np.ndarray:
    """The number of the wave in each row of a transformed strip. It is its own inverse."""
    return np.arange(length).reshape((2,) * (length.bit_length() - 1)).T.ravel()


def opposite_rows(length: int) -> np.ndarray:
    """For each row of a transformed strip, the row of the opposite wave."""
    order = wave_order(length)
    return order[-order]


@_inlined
def get(strip: np.ndarray, row: int) -> Any:
    return load(strip, row, 0), load(strip, row, WIDTH)


@_inlined
def put(strip: np.ndarray, row: int, value: Any) -> None:
    store(strip, row, 0, value[0])
    store(strip, row, WIDTH, value[1])


@_inlined
def _sum_and_difference(u: Any, v: Any) -> Any:
    return (u[0] + v[0], u[1] + v[1]), (u[0] - v[0], u[1] - v[1])


@_inlined
def _quarter_turns(u: Any, v: Any) -> Any:
    """u + i v and u − i v."""
    return (u[0] - v[1], u[1] + v[0]), (u[0] + v[1], u[1] - v[0])


@_inlined
def _times(u: Any, factor: Any) -> Any:
    return u[0] * factor.real - u[1] * factor.imag, u[0] * factor.imag + u[1] * factor.real


@_inlined
def _pair_neighbours(strip: np.ndarray) -> None:
    """The stage of radix 2 that is left over when the length is no power of four."""
    for row in range(0, len(strip), 2):
        total, difference = _sum_and_difference(get(strip, row), get(strip, row + 1))
        put(strip, row, total)
        put(strip, row + 1, difference)


@njit(nogil=True)
def _split(strip: np.ndarray, span: int, factors: np.ndarray) -> None:
    """One stage of decimation in frequency, with radix 4, on each run of `span` rows."""
    gap, stride = span // 4, len(factors) // span
    for start in range(0, len(strip), span):
        for offset in range(gap):
            row, turn = start + offset, offset * stride
            t0, t2 = _sum_and_difference(get(strip, row), get(strip, row + 2 * gap))
            t1, t3 = _sum_and_difference(get(strip, row + gap), get(strip, row + 3 * gap))
            y0, y2 = _sum_and_difference(t0, t1)
            y3, y1 = _quarter_turns(t2, t3)
            put(strip, row, y0)
            put(strip, row + gap, _times(y2, factors[2 * turn]))
            put(strip, row + 2 * gap, _times(y1, factors[turn]))
            put(strip, row + 3 * gap, _times(y3, factors[3 * turn]))


@njit(nogil=True)
def _merge(strip: np.ndarray, span: int, factors: np.ndarray) -> None:
    """Undo `_split`, apart from a factor of 4."""
    gap, stride = span // 4, len(factors) // span
    for start in range(0, len(strip), span):
        for offset in range(gap):
            row, turn = start + offset, -offset * stride
            y2 = _times(get(strip, row + gap), factors[2 * turn])
            y1 = _times(get(strip, row + 2 * gap), factors[turn])
            y3 = _times(get(strip, row + 3 * gap), factors[3 * turn])
            t0, t1 = _sum_and_difference(get(strip, row), y2)
            t2, t3 = _sum_and_difference(y1, y3)
            x0, x2 = _sum_and_difference(t0, t2)
            x1, x3 = _quarter_turns(t1, t3)
            put(strip, row, x0)
            put(strip, row + gap, x1)
            put(strip, row + 2 * gap, x2)
            put(strip, row + 3 * gap, x3)


@njit(nogil=True)
def forward(strip: np.ndarray, factors: np.ndarray) -> None:
    """Transform a strip in place. `factors` are the `twiddles` of its length."""
    size = len(strip)
    while size > _CACHED_ROWS:
        _split(strip, size, factors)
        size //= 4
    for start in range(0, len(strip), size):
        block, span = strip[start : start + size], size
        while span >= 4:
            _split(block, span, factors)
            span //= 4
        if span == 2:
            _pair_neighbours(block)


@njit(nogil=True)
def inverse(strip: np.ndarray, factors: np.ndarray) -> None:
    """Undo `forward`, apart from a factor of the length."""
    size = len(strip)
    while size > _CACHED_ROWS:
        size //= 4
    smallest = size
    while smallest >= 4:
        smallest //= 4
    for start in range(0, len(strip), size):
        block, span = strip[start : start + size], smallest
        if span == 2:
            _pair_neighbours(block)
        while span < size:
            span *= 4
            _merge(block, span, factors)
    while size < len(strip):
        size *= 4
        _merge(strip, size, factors)


@njit(nogil=True)
def rows_to_strips(
    parts: np.ndarray, halo: int, factors: np.ndarray, band: np.ndarray, strips: np.ndarray
) -> None:
    """Transform parts[0] + i parts[1] along its rows, into strips that run down its columns.

    The field starts `halo` cells in along both axes. `band` is working space for WIDTH rows.
    """
    for x in range(0, strips.shape[1], WIDTH):
        for part in range(2):
            for y in range(0, len(band), WIDTH):
                transpose_tile(parts[part], x + halo, y + halo, band, y, WIDTH * part)
        forward(band, factors)
        for index in range(len(strips)):
            for lane in (0, WIDTH):
                transpose_tile(band, WIDTH * index, lane, strips[index], x, lane)


@njit(nogil=True)
def strips_to_rows(
    strips: np.ndarray, factors: np.ndarray, band: np.ndarray, parts: np.ndarray
) -> None:
    """The way back from `rows_to_strips`, into a field with no halo."""
    for x in range(0, strips.shape[1], WIDTH):
        for index in range(len(strips)):
            for lane in (0, WIDTH):
                transpose_tile(strips[index], x, lane, band, WIDTH * index, lane)
        inverse(band, factors)
        for part in range(2):
            for y in range(0, len(band), WIDTH):
                transpose_tile(band, y, WIDTH * part, parts[part], x, y)

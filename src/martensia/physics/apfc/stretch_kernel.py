"""The compiled time step of the stretch model.

One step is a three-point diffusion step along z, another along x, a clip of m to [0, 1], and an
Euler step of the local terms with the noise. It takes one sweep over the rows, in place and in
float32, so that a 256² problem stays in the processor's cache.

numba renews its cache only when this file changes: after editing `lanes`, delete `__pycache__`.
"""

import math
from typing import Any

import numpy as np
from numba import njit

from martensia.physics.lanes import (
    WIDTH,
    aligned_zeros,
    as_signed,
    clip_to_unit,
    lane_numbers,
    load,
    store,
)

# Without noise the fields decay towards zero, and would slow down badly as denormals. So m drops
# to zero below the first of these, and diffusion adds the second, which is too small to revive it.
_NEGLIGIBLE = 1e-18
_TRICKLE = 1e-26

_inlined: Any = njit(forceinline=True)


def padded_zeros(nx: int, nz: int) -> np.ndarray:
    """Storage for a field, with room for periodic neighbours and each row on a cache line."""
    return aligned_zeros(nx + 1, WIDTH * (math.ceil(nz / WIDTH) + 2))


def interior(padded: np.ndarray, nz: int) -> np.ndarray:
    """A view of the field itself."""
    return padded[:-1, WIDTH : WIDTH + nz]


def pack_weights(
    *,
    well: float,
    m_pull: float,
    u_pull: float,
    m_spread: float,
    u_spread: float,
    kick_deviation: float,
) -> np.ndarray:
    """The coefficients of one step, in the order that `advance` reads them.

    Locally, m gains m(1−m)(gain + well m) + m_pull (u − m) + kick, and u gains u_pull (m − u).
    A spread is the share that a cell passes to each neighbour along one axis.
    """
    kick_per_count = kick_deviation * math.sqrt(12) / 2**32
    return np.array([well, m_pull, u_pull, m_spread, u_spread, kick_per_count], np.float32)


@_inlined
def _random_counts(first_cell: int, key: np.uint64) -> Any:
    """Uniform on ±2³¹: a hash of each cell's number under the step's key.

    Half of the key enters midway, so that no two steps give shifted copies of one sequence.
    """
    bits = (lane_numbers() + key + first_cell) * 0x9E3779B1
    bits = (bits ^ (bits >> 16) ^ (key >> np.uint64(32))) * 0x85EBCA6B
    return as_signed((bits ^ (bits >> 15)) * 0xC2B2AE35)


@_inlined
def _spread(before: Any, here: Any, after: Any, share: np.float32) -> Any:
    kept = np.float32(1) - share - share
    return share * (before + after) + _TRICKLE + kept * here


@_inlined
def _spread_along_row(field: np.ndarray, x: int, z: int, share: np.float32) -> Any:
    return _spread(load(field, x, z - 1), load(field, x, z), load(field, x, z + 1), share)


@_inlined
def _diffused(field: np.ndarray, recent: np.ndarray, x: int, z: int, share: np.float32) -> Any:
    """Row x after diffusion. `recent` holds rows x − 1 and x, spread along z, and moves on."""
    older = x & 1
    before, here = load(recent, older, z), load(recent, 1 - older, z)
    after = _spread_along_row(field, x + 1, z, share)
    store(recent, older, z, after)
    return _spread(before, here, after, share)


@_inlined
def _begin_sweep(field: np.ndarray, recent: np.ndarray, nz: int, share: np.float32) -> None:
    """Copy the periodic neighbours into the padding, and fill `recent` for row 0."""
    nx = len(field) - 1
    for x in range(nx):
        field[x, WIDTH - 1], field[x, WIDTH + nz] = field[x, WIDTH + nz - 1], field[x, WIDTH]
    for z in range(0, field.shape[1], WIDTH):
        store(field, nx, z, load(field, 0, z))
    for z in range(WIDTH, WIDTH + nz, WIDTH):
        store(recent, 0, z, _spread_along_row(field, nx - 1, z, share))
        store(recent, 1, z, _spread_along_row(field, 0, z, share))


@njit(cache=True, nogil=True)
def advance(
    m: np.ndarray,
    u: np.ndarray,
    cell_gains: np.ndarray,
    m_recent: np.ndarray,
    u_recent: np.ndarray,
    nz: int,
    step_gains: np.ndarray,
    keys: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Take one step for each of `step_gains`, which adds to `cell_gains`, with its noise key.

    The first five arrays come from `padded_zeros`; the last two of them are working space.
    """
    well, m_pull, u_pull, m_spread, u_spread, kick_per_count = weights
    for step in range(len(step_gains)):
        step_gain, key = step_gains[step], keys[step]
        _begin_sweep(m, m_recent, nz, m_spread)
        _begin_sweep(u, u_recent, nz, u_spread)
        for x in range(len(m) - 1):
            for z in range(WIDTH, WIDTH + nz, WIDTH):
                m_now = clip_to_unit(_diffused(m, m_recent, x, z, m_spread), _NEGLIGIBLE)
                u_now = _diffused(u, u_recent, x, z, u_spread)
                lag = u_now - m_now
                gain = load(cell_gains, x, z) + step_gain + well * m_now
                m_next = m_now + (m_now - m_now * m_now) * gain + m_pull * lag
                store(m, x, z, m_next + kick_per_count * _random_counts(x * nz + z, key))
                store(u, x, z, u_now - u_pull * lag)


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def mean(padded: np.ndarray, nz: int) -> float:
    nx = len(padded) - 1
    total = 0.0
    for x in range(nx):
        for z in range(nz):
            total += padded[x, WIDTH + z]
    return total / (nx * nz)

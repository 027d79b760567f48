"""The compiled time step of the stretch model.

One step is an Euler step of the local terms with the noise, then a three-point diffusion step
along x, another along z, and a clip of m to [0, 1]. All of it is done in one sweep over the rows,
in place and in float32, so that the fields stay in cache and the inner loops vectorise.

numba renews its cache only when this file changes, so all that the kernel calls lives here.
"""

import math

import numpy as np
from numba import njit
from numpy import float32, int32, uint32, uint64

# Anything smaller is set to zero before it can decay into denormals, which are slow.
_NEGLIGIBLE = float32(1e-18)
_ZERO, _ONE, _TWO = float32(0), float32(1), float32(2)
_PAD = 16  # One cache line: room for a periodic neighbour that keeps the rows aligned.

# "contract" allows fused multiply-adds, but no reordering.
_compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
_inlined = njit(inline="always")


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
    return np.array([well, m_pull, u_pull, m_spread, u_spread, kick_per_count], float32)


def scratch_shape(nz: int) -> tuple[int, int]:
    return 8, _PAD * (math.ceil(nz / _PAD) + 2)


@_inlined
def _random_count(cell: uint32, key: uint64) -> float32:
    """Uniform on ±2³¹: a hash of the cell's number under the step's key.

    The key enters twice, so that no two steps give shifted copies of one sequence.
    """
    bits = uint32(uint32(cell + uint32(key)) * uint32(0x9E3779B1))
    bits = uint32(bits ^ (bits >> uint32(16)) ^ uint32(key >> uint64(32)))
    bits = uint32(bits * uint32(0x85EBCA6B))
    bits = uint32(bits ^ (bits >> uint32(15)))
    return float32(int32(bits * uint32(0xC2B2AE35)))


@_inlined
def _spread(before: float32, here: float32, after: float32, share: float32) -> float32:
    return (_ONE - _TWO * share) * here + share * (before + after)


@_compiled
def advance(
    m: np.ndarray,
    u: np.ndarray,
    cell_gains: np.ndarray,
    step_gains: np.ndarray,
    keys: np.ndarray,
    weights: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Take one step for each of `step_gains`, which adds to `cell_gains`, with its noise key."""
    nx, nz = m.shape
    well, m_pull, u_pull, m_spread, u_spread, kick_per_count = weights
    m_first, u_first, m_mixed, u_mixed = scratch[0], scratch[1], scratch[2], scratch[3]
    for step in range(len(step_gains)):
        step_gain, key = float32(step_gains[step]), keys[step]
        for z in range(nz):
            m_first[z], u_first[z] = m[0, z], u[0, z]
        for ahead in range(-1, nx + 1):
            x = nx - 1 if ahead < 0 else 0 if ahead == nx else ahead
            m_row, u_row = (m_first, u_first) if ahead == nx else (m[x], u[x])
            parity = ahead & 1
            m_before, m_here = scratch[4 + parity], scratch[5 - parity]
            u_before, u_here = scratch[6 + parity], scratch[7 - parity]
            for z in range(nz):
                m_old, u_old = m_row[z], u_row[z]
                lag = u_old - m_old
                gain = cell_gains[x, z] + step_gain + well * m_old
                m_after = m_old + (m_old - m_old * m_old) * gain + m_pull * lag
                m_after += kick_per_count * _random_count(uint32(x * nz + z), key)
                u_after = u_old - u_pull * lag
                m_mixed[_PAD + z] = _spread(m_before[z], m_here[z], m_after, m_spread)
                u_mixed[_PAD + z] = _spread(u_before[z], u_here[z], u_after, u_spread)
                m_before[z], u_before[z] = m_after, u_after
            if ahead < 1:
                continue
            m_mixed[_PAD - 1], m_mixed[_PAD + nz] = m_mixed[_PAD + nz - 1], m_mixed[_PAD]
            u_mixed[_PAD - 1], u_mixed[_PAD + nz] = u_mixed[_PAD + nz - 1], u_mixed[_PAD]
            m_out, u_out = m[ahead - 1], u[ahead - 1]
            for z in range(nz):
                m_new = _spread(m_mixed[z + 15], m_mixed[z + 16], m_mixed[z + 17], m_spread)
                u_new = _spread(u_mixed[z + 15], u_mixed[z + 16], u_mixed[z + 17], u_spread)
                m_out[z] = min(m_new, _ONE) if m_new > _NEGLIGIBLE else _ZERO
                u_out[z] = u_new if abs(u_new) > _NEGLIGIBLE else _ZERO


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def mean(field: np.ndarray) -> float:
    total = 0.0
    for x in range(field.shape[0]):
        for z in range(field.shape[1]):
            total += field[x, z]
    return total / field.size

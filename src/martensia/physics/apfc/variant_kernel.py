"""The compiled parts of the variant model's time step, in float32.

Fields are stacks of m and η, with a border of one cell that repeats the opposite edge.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

_FAST = {"nnan", "ninf", "nsz", "contract", "reassoc"}
_inlined: Any = njit(forceinline=True, fastmath=_FAST)
_compiled: Any = njit(cache=True, nogil=True, fastmath=_FAST)

_ZERO, _HALF, _ONE, _FOUR = (np.float32(each) for each in (0, 0.5, 1, 4))


class Weights(NamedTuple):
    """Before friction, a field gains kept × itself, and spread × (4 sides + corners)."""

    m_kept: np.float32
    eta_kept: np.float32
    m_spread: np.float32
    eta_spread: np.float32
    m_friction: np.float32
    eta_friction: np.float32


@_inlined
def _clip(value: Any, low: Any, high: Any) -> Any:
    return min(max(value, low), high)


@_inlined
def _neighbours(above: np.ndarray, row: np.ndarray, below: np.ndarray, z: int) -> Any:
    sides = above[z + 1] + below[z + 1] + row[z] + row[z + 2]
    return _FOUR * sides + above[z] + above[z + 2] + below[z] + below[z + 2]


@_inlined
def _slip(m: Any, eta: Any, m_trial: Any, eta_trial: Any, m_hold: Any, eta_hold: Any) -> Any:
    """The point of |η| ≤ m ≤ 1 that minimises ½ |distance to the trial|² + friction's work."""
    m_free = _clip(m, m_trial - m_hold, m_trial + m_hold)
    eta_free = _clip(eta, eta_trial - eta_hold, eta_trial + eta_hold)
    # On the edge |η| = m the two move as one, and friction has kinks at the old m and the old η.
    sign = _ONE if eta_free >= _ZERO else -_ONE
    middle, both = _HALF * (m_trial + sign * eta_trial), _HALF * (m_hold + eta_hold)
    shrunk = _clip(sign * eta, middle + both - eta_hold, middle + both)
    m_edge = _clip(m, middle - both, shrunk)
    m_next = _clip(max(m_free, m_edge), _ZERO, _ONE)
    return m_next, _clip(eta_free, -m_next, m_next)


@_compiled
def wrap(fields: np.ndarray) -> None:
    """Fill the border."""
    rows, columns = fields.shape[1:]
    for field in fields:
        for x in range(1, rows - 1):
            field[x, 0], field[x, columns - 1] = field[x, columns - 2], field[x, 1]
        for z in range(columns):
            field[0, z], field[rows - 1, z] = field[rows - 2, z], field[1, z]


@_compiled
def step(
    old: np.ndarray,
    new: np.ndarray,
    frozen: np.ndarray,
    elastic: np.ndarray,
    m_push: np.float32,
    eta_push: np.float32,
    weights: Weights,
) -> tuple[float, float]:
    """Write the next state to `new`, and return its means.

    A push is a force times the change that it makes in one step. `frozen` and `elastic` are
    stacks of them with no border, and the two numbers act on every cell.
    """
    m_kept, eta_kept, m_spread, eta_spread, m_hold, eta_hold = weights
    nx, nz = frozen.shape[1:]
    m_total = eta_total = 0.0
    for x in range(nx):
        m_above, m_row, m_below = old[0, x], old[0, x + 1], old[0, x + 2]
        eta_above, eta_row, eta_below = old[1, x], old[1, x + 1], old[1, x + 2]
        m_frozen, eta_frozen = frozen[0, x], frozen[1, x]
        m_elastic, eta_elastic = elastic[0, x], elastic[1, x]
        m_new, eta_new = new[0, x + 1], new[1, x + 1]
        m_sum = eta_sum = _ZERO
        for z in range(nz):
            m, eta = m_row[z + 1], eta_row[z + 1]
            m_trial = m_kept * m + m_spread * _neighbours(m_above, m_row, m_below, z)
            eta_trial = eta_kept * eta + eta_spread * _neighbours(eta_above, eta_row, eta_below, z)
            m_trial += m_frozen[z] + m_elastic[z] + m_push
            eta_trial += eta_frozen[z] + eta_elastic[z] + eta_push
            m, eta = _slip(m, eta, m_trial, eta_trial, m_hold, eta_hold)
            m_new[z + 1], eta_new[z + 1] = m, eta
            m_sum += m
            eta_sum += eta
        m_total += float(m_sum)
        eta_total += float(eta_sum)
    wrap(new)
    return m_total / (nx * nz), eta_total / (nx * nz)


@_compiled
def count_moved(old: np.ndarray, new: np.ndarray, tolerance: np.float32) -> int:
    before, after = old.ravel(), new.ravel()
    moved = 0
    for index in range(len(before)):
        moved += abs(after[index] - before[index]) > tolerance
    return moved

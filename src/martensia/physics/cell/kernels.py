"""Compiled loops over flat fields. A row runs along the last axis, so 2D and 3D share them."""

import numpy as np
from numba import njit, uint64

# Sums may be reordered, which lets them vectorise. Unsigned indices spare the test for negatives.
_kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})


@_kernel
def add_shifted(
    fields: np.ndarray,
    terms: np.ndarray,
    factors: np.ndarray,
    row_starts: np.ndarray,
    out: np.ndarray,
) -> None:
    """out[target](x) += factor · fields[source](x + step), for each (target, source, step).

    `row_starts[row, step]` is where the row that holds x + step begins. The last entry of a term is
    its step along the row.
    """
    length = out.shape[1] // len(row_starts)
    for row in range(len(row_starts)):
        for term in range(len(terms)):
            target, source = uint64(terms[term, 0]), uint64(terms[term, 1])
            here, there = row * length, row_starts[row, terms[term, 2]]
            along, factor = terms[term, 3], factors[term]
            to, start = uint64(here + (along < 0)), uint64(there + (along > 0))
            for k in range(uint64(length - abs(along))):
                out[target, to + k] += factor * fields[source, start + k]
            if along > 0:
                out[target, here + length - 1] += factor * fields[source, there]
            elif along < 0:
                out[target, here] += factor * fields[source, there + length - 1]


@_kernel
def apply_stiffness(
    links: np.ndarray, along: np.ndarray, row_starts: np.ndarray, field: np.ndarray, out: np.ndarray
) -> float:
    """out = K field, where `links[s]` joins x to x + step s. Returns field · out.

    Step −s is entry −1 − s of `row_starts`. Differences keep constants exactly in the null space.
    """
    length, energy = len(field) // len(row_starts), 0.0
    for row in range(len(row_starts)):
        here = uint64(row * length)
        for k in range(uint64(length)):
            out[here + k] = 0.0
        for link in range(uint64(len(links))):
            ahead, behind = row_starts[row, link], row_starts[row, -1 - np.int64(link)]
            step = along[link]
            margin = abs(step)
            x, after = here + uint64(margin), uint64(ahead + margin + step)
            before = uint64(behind + margin - step)
            for k in range(uint64(max(length - 2 * margin, 0))):
                value = np.float64(field[x + k])
                out[x + k] += links[link, x + k] * (field[after + k] - value) + links[
                    link, before + k
                ] * (field[before + k] - value)
            for end in range(min(2 * margin, length)):
                column = end * (length - 1)
                x, value = here + uint64(column), np.float64(field[here + uint64(column)])
                after = uint64(ahead + _wrapped(column + step, length))
                before = uint64(behind + _wrapped(column - step, length))
                out[x] += links[link, x] * (field[after] - value)
                out[x] += links[link, before] * (field[before] - value)
        for k in range(uint64(length)):
            energy += field[here + k] * out[here + k]
    return energy


@_kernel
def _wrapped(column: int, length: int) -> int:
    return length - 1 if column < 0 else 0 if column == length else column


@_kernel
def dot(first: np.ndarray, second: np.ndarray) -> float:
    """In double precision, whatever the inputs', and on one thread."""
    total = 0.0
    for k in range(len(first)):
        total += np.float64(first[k]) * second[k]
    return total


@_kernel
def turn(direction: np.ndarray, kept: float, descent: np.ndarray) -> None:
    for k in range(len(direction)):
        direction[k] = descent[k] + kept * direction[k]


@_kernel
def advance(
    field: np.ndarray,
    imbalance: np.ndarray,
    step: float,
    direction: np.ndarray,
    response: np.ndarray,
) -> None:
    for k in range(len(field)):
        field[k] += step * direction[k]
        imbalance[k] -= step * response[k]

"""The elastic forces on m and η, which take most of the time of a variant step.

For each wave they are −a s and −d s, with the misfit s = a m + d η. Where both sides of the grid
are powers of two, a fused transform of m + i η finds them in three passes over the grid.

numba renews its cache only when this file changes: after editing `lane_fft` or `lanes`, delete
`__pycache__`.
"""

from typing import Any

import numpy as np
from numba import njit
from scipy import fft

from martensia.physics import lane_fft
from martensia.physics.lane_fft import get, put
from martensia.physics.lanes import WIDTH, aligned_zeros, shuffler

# In bit-reversed order the opposite waves run backwards, except among the first WIDTH.
_opposite_first = shuffler(lane_fft.opposite_rows(WIDTH).tolist())
_opposite_later = shuffler(range(WIDTH)[::-1])


class ElasticForce:
    """Call it with the bordered fields to fill the start of each row of `values`, (2, nx, ≥ nz).

    Args:
        misfits: a and d on the half plane of a real FFT.
    """

    def __init__(self, misfits: np.ndarray, shape: tuple[int, int]) -> None:
        nx, nz = self._shape = shape
        # Rows a power of two apart would compete for the same cache lines.
        self.values = aligned_zeros(2, nx, nz + WIDTH)
        self._misfits = misfits.astype(np.float32)
        self._plan = _plan(misfits, nx, nz) if nx.bit_count() == nz.bit_count() == 1 else None

    def __call__(self, fields: np.ndarray) -> None:
        if self._plan is not None:
            _fused(fields, self.values, *self._plan)
            return
        waves = fft.rfft2(fields[:, 1:-1, 1:-1])
        waves *= self._misfits
        np.multiply(self._misfits, -waves[0] - waves[1], out=waves)
        self.values[..., :-WIDTH] = fft.irfft2(waves, self._shape, overwrite_x=True)


def _plan(misfits: np.ndarray, nx: int, nz: int) -> tuple[np.ndarray, ...]:
    """The tables and working space of `_fused`."""
    strips = np.arange(nz // WIDTH)
    pairs = np.column_stack([strips, lane_fft.opposite_rows(nz)[::WIDTH] // WIDTH])
    pairs = pairs[pairs[:, 0] <= pairs[:, 1]]
    other_half = misfits[:, -np.arange(nx), -2:0:-1]
    whole = np.concatenate([misfits, other_half], axis=2) / np.sqrt(2 * nx * nz)
    columns = lane_fft.wave_order(nz).reshape(-1, WIDTH)[pairs[:, 0]]
    ordered = whole[:, lane_fft.wave_order(nx)][..., columns]
    weights = aligned_zeros(len(pairs), nx, 2 * WIDTH)
    weights[:] = ordered.transpose(2, 1, 0, 3).reshape(weights.shape)
    return (
        pairs,
        weights,
        lane_fft.opposite_rows(nx),
        lane_fft.twiddles(nx),
        lane_fft.twiddles(nz),
        aligned_zeros(nz, 2 * WIDTH),
        aligned_zeros(len(strips), nx, 2 * WIDTH),
    )


@njit(forceinline=True)
def _facing(value: Any, first: bool) -> Any:
    if first:
        return _opposite_first(value[0]), _opposite_first(value[1])
    return _opposite_later(value[0]), _opposite_later(value[1])


@njit(nogil=True)
def _project(waves: np.ndarray, strip: int, partner: int, weights: Any, opposites: Any) -> None:
    """The waves k and −k of m + i η give s, and so the packed force −(a + i d) s of both."""
    own, other = waves[strip], waves[partner]
    for row, opposite in enumerate(opposites):
        if strip == partner and opposite < row:
            continue
        a, d = get(weights, row)
        u, v = get(own, row)
        p, q = _facing(get(other, opposite), strip == 0)
        # The two parts of −s.
        real, imaginary = 0 - a * (u + p) - d * (v + q), d * (u - p) - a * (v - q)
        put(own, row, (a * real - d * imaginary, d * real + a * imaginary))
        conjugate = a * real + d * imaginary, d * real - a * imaginary
        put(other, opposite, _facing(conjugate, strip == 0))


@njit(cache=True, nogil=True)
def _fused(
    fields: np.ndarray,
    values: np.ndarray,
    pairs: np.ndarray,
    weights: np.ndarray,
    opposites: np.ndarray,
    x_twiddles: np.ndarray,
    z_twiddles: np.ndarray,
    band: np.ndarray,
    waves: np.ndarray,
) -> None:
    """Transform bands of WIDTH rows along z; each pair of strips along x and back; then z back."""
    lane_fft.rows_to_strips(fields, 1, z_twiddles, band, waves)
    for index, (strip, partner) in enumerate(pairs):
        members = pairs[index, : 1 if strip == partner else 2]
        for member in members:
            lane_fft.forward(waves[member], x_twiddles)
        _project(waves, strip, partner, weights[index], opposites)
        for member in members:
            lane_fft.inverse(waves[member], x_twiddles)
    lane_fft.strips_to_rows(waves, z_twiddles, band, values)

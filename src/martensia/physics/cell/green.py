"""The preconditioner G: a periodic convolution. It only steers, so single precision serves.

numba renews its cache only when this file changes: after editing `lane_fft` or `lanes`, delete
`__pycache__`.
"""

import numpy as np
from numba import njit
from scipy import fft

from martensia.physics import lane_fft
from martensia.physics.cell.grid import Grid
from martensia.physics.lane_fft import get, put
from martensia.physics.lanes import WIDTH, aligned_zeros, load


class Green:
    """Call it with one flat field for each axis. The next call may overwrite the answer.

    Where a 2D grid's sides are powers of two, both fields share one fused complex transform.
    """

    def __init__(self, grid: Grid, tensor: np.ndarray) -> None:
        self._shape = shape = grid.shape
        self._is_fused = len(shape) == 2 and all(n.bit_count() == 1 and n >= WIDTH for n in shape)
        if self._is_fused:
            nx, ny = shape
            waves = [
                lane_fft.wave_order(nx)[:, None],
                lane_fft.wave_order(ny).reshape(-1, 1, WIDTH),
            ]
            self._symbol = aligned_zeros(ny // WIDTH, nx, WIDTH)
            self._symbol[:] = grid.inverse_symbol(nx * ny * tensor, waves)
            self._twiddles = lane_fft.twiddles(nx), lane_fft.twiddles(ny)
            self._values = aligned_zeros(2, nx, ny)
            self._space = aligned_zeros(ny, 2 * WIDTH), aligned_zeros(ny // WIDTH, nx, 2 * WIDTH)
        else:
            waves = list(np.indices((*shape[:-1], shape[-1] // 2 + 1), sparse=True))
            self._symbol = grid.inverse_symbol(tensor, waves).astype(np.float32)

    def __call__(self, fields: np.ndarray) -> np.ndarray:
        if not self._is_fused:
            return np.array([self._convolve(field) for field in fields])
        flat = self._values.reshape(fields.shape)
        flat[:] = fields
        _convolve_pair(self._values, self._symbol, *self._twiddles, *self._space)
        return flat

    def _convolve(self, field: np.ndarray) -> np.ndarray:
        modes = fft.rfftn(field.astype(np.float32).reshape(self._shape))
        modes *= self._symbol
        modes = fft.ifftn(modes, axes=range(len(self._shape) - 1), overwrite_x=True)
        return fft.irfft(modes, self._shape[-1]).ravel()


@njit(cache=True, nogil=True)
def _convolve_pair(
    values: np.ndarray,
    symbol: np.ndarray,
    x_twiddles: np.ndarray,
    y_twiddles: np.ndarray,
    band: np.ndarray,
    strips: np.ndarray,
) -> None:
    """In place. The symbol is real and even, so the real and imaginary parts do not mix."""
    lane_fft.rows_to_strips(values, 0, y_twiddles, band, strips)
    for index in range(len(strips)):
        strip, weights = strips[index], symbol[index]
        lane_fft.forward(strip, x_twiddles)
        for row in range(len(strip)):
            weight, (real, imaginary) = load(weights, row, 0), get(strip, row)
            put(strip, row, (weight * real, weight * imaginary))
        lane_fft.inverse(strip, x_twiddles)
    lane_fft.strips_to_rows(strips, y_twiddles, band, values)

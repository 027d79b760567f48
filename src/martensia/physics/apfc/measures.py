"""Angles read from the fields, as one would from a micrograph. They are in degrees."""

import numpy as np
from scipy import ndimage, optimize

from martensia.physics.apfc.density import Density, rebuild_density
from martensia.physics.apfc.results import Snapshot
from martensia.physics.apfc.variant_cell import VariantCell

_SMOOTHING_CELLS = 1.5
_PEAK_WIDTH_DEGREES = 4.0


def habit_miss(snapshot: Snapshot, cell: VariantCell) -> float | None:
    """How far the commonest habit plane of either variant lies from a compatible one.

    Directions are those of the undeformed grid. It is None where there is nothing to compare.
    """
    m, eta = snapshot.m, _variant(snapshot)
    misses = [
        _miss(
            commonest_normal(m, (abs(m - 0.5) < 0.3) & (abs(eta - variant * m) < 0.1)),
            [(variant or 1) * normal for normal in cell.habit_normals],
        )
        for variant in ((1, -1) if cell.twinned else (0,))
    ]
    return max((miss for miss in misses if miss is not None), default=None)


def twin_miss(snapshot: Snapshot) -> float | None:
    """How far the commonest twin boundary lies from x or z, the two that are compatible."""
    eta = _variant(snapshot)
    return _miss(commonest_normal(eta, (snapshot.m > 0.8) & (abs(eta) < 0.7)), [0, 90])


def product_lattice(snapshot: Snapshot, window: int = 8) -> Density:
    """The density, in units of a0, of the window that lies deepest inside one variant."""
    purity = abs(ndimage.uniform_filter(_variant(snapshot), 2 * window, mode="wrap"))
    purity += ndimage.uniform_filter(snapshot.m, 2 * window, mode="wrap")
    centre = np.unravel_index(np.argmax(purity), purity.shape)
    x, z = (np.array(centre) - window // 2) % purity.shape
    return rebuild_density(snapshot, a0=1, atomic_numbers=(1, 1), window=window, corner=(x, z))


def lattice_angle(density: Density) -> float:
    """β, from 90° up, between the two strongest basic reflections of a window in one crystal."""
    size = len(density.x)
    field = density.site_x - density.site_y
    tapered = (field - field.mean()) * np.outer(np.hanning(size), np.hanning(size))
    spectrum = abs(np.fft.fft2(tapered))
    orders = np.fft.fftfreq(size, 1 / size)

    def weakness(order: np.ndarray) -> float:
        along_x, along_z = np.exp(-2j * np.pi * np.outer(order, np.arange(size)) / size)
        return -abs(along_x @ tapered @ along_z) / spectrum.max()

    near_x = np.greater.outer(abs(orders), abs(orders))
    directions = []
    for sector in (near_x, ~near_x):
        peak = orders[list(np.unravel_index(np.argmax(spectrum * sector), spectrum.shape))]
        start = {"initial_simplex": peak + np.array([[0, 0], [0.3, 0], [0, 0.3]])}
        kx, kz = optimize.minimize(weakness, peak, method="Nelder-Mead", options=start).x
        directions.append(np.degrees(np.arctan2(kz, kx)))
    return float(90 + abs((directions[1] - directions[0]) % 180 - 90))


def commonest_normal(field: np.ndarray, on_interface: np.ndarray) -> float | None:
    """The peak of a smoothed histogram of the gradient's direction, weighted by its size.

    It is measured from x towards z, in [0, 180).
    """
    slope_x, slope_z = (
        ndimage.gaussian_filter(field, _SMOOTHING_CELLS, order, mode="wrap")[on_interface]
        for order in ((1, 0), (0, 1))
    )
    weights = np.hypot(slope_x, slope_z)
    if not weights.any():
        return None
    tenths = np.rint(10 * np.degrees(np.arctan2(slope_z, slope_x))).astype(int) % 1800
    counts = np.bincount(tenths, weights, minlength=1800)
    return (
        int(ndimage.gaussian_filter1d(counts, 10 * _PEAK_WIDTH_DEGREES, mode="wrap").argmax()) / 10
    )


def _variant(snapshot: Snapshot) -> np.ndarray:
    return np.zeros_like(snapshot.m) if snapshot.variant is None else snapshot.variant


def _miss(normal: float | None, compatible: list[float]) -> float | None:
    if normal is None:
        return None
    return min((abs((normal - each + 90) % 180 - 90) for each in compatible), default=None)

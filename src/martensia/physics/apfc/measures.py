"""Angles read from the fields, as one would from a micrograph. They are in degrees."""

import numpy as np
from scipy import ndimage, optimize

from martensia.physics.apfc.density import Density
from martensia.physics.apfc.results import Snapshot

_SMOOTHING_CELLS = 1.5
_PEAK_WIDTH_DEGREES = 4.0


def habit_normal(snapshot: Snapshot, variant: int = 1) -> float | None:
    """The commonest normal between the parent and η = `variant` (0 for B19), from x.

    It lies in [0, 180) on the undeformed grid, and is None where there is no such interface.
    """
    m = snapshot.m
    eta = np.zeros_like(m) if snapshot.variant is None else snapshot.variant
    return _commonest_normal(m, (abs(m - 0.5) < 0.3) & (abs(eta - variant * m) < 0.1))


def twin_normal(snapshot: Snapshot) -> float | None:
    """The commonest normal between the two variants, in the manner of `habit_normal`."""
    if snapshot.variant is None:
        return None
    return _commonest_normal(snapshot.variant, (snapshot.m > 0.8) & (abs(snapshot.variant) < 0.7))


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


def _commonest_normal(field: np.ndarray, on_interface: np.ndarray) -> float | None:
    """The peak of a smoothed histogram of the gradient's direction, weighted by its size."""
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

"""The atomic lattice, rebuilt from the strain fields."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.integrate import cumulative_trapezoid

from martensia.physics import checks
from martensia.physics.apfc.results import Snapshot

MAX_SAMPLES = 4096


@dataclass(frozen=True, kw_only=True, eq=False)
class Density:
    """A window on the 1-3 plane. Every field has the shape (len(x), len(z)).

    Attributes:
        x, z: Positions in Å along stretches 1 and 3, from the window's corner.
        corner: The grid cell at that corner. The window may wrap round the periodic edges.
        site_x, site_y: Densities of the two B2 sublattices, from 0 to 1.
        atomic_number: Their sum weighted by atomic number, with mean 0 and variance 1.
        m: The order parameter at the same points.
    """

    x: np.ndarray
    z: np.ndarray
    corner: tuple[int, int]
    site_x: np.ndarray
    site_y: np.ndarray
    atomic_number: np.ndarray
    m: np.ndarray


def rebuild_density(
    snapshot: Snapshot,
    *,
    a0: float,
    atomic_numbers: tuple[float, float],
    window: int = 16,
    samples_per_cell: int = 12,
) -> Density:
    """n_X, n_Y = (1 ± cos φ₁)(1 ± cos φ₃) / 4, where φᵢ = ∫ 2π / (a0 exp εᵢ) along axis i.

    The model has no length in Å, so one grid cell is drawn as one parent lattice constant.

    Args:
        a0: Parent lattice constant, Å.
        atomic_numbers: Mean atomic number on the X site and on the Y site.
        window: Cells per side, cut to the grid. It is placed where m varies most: on the front.
        samples_per_cell: Points per cell along each axis.
    """
    a0 = checks.positive("a0", a0)
    weight_x, weight_y = (checks.positive("an atomic number", each) for each in atomic_numbers)
    window = min(checks.whole("window", window, 2), *snapshot.m.shape)
    samples_per_cell = checks.whole("samples_per_cell", samples_per_cell, 3, MAX_SAMPLES // window)

    corner = _most_varied_window(snapshot.m, window)
    offsets = np.arange(window * samples_per_cell) / samples_per_cell
    points = np.meshgrid(corner[0] + offsets, corner[1] + offsets, indexing="ij")
    m, strain1, strain3 = (
        ndimage.map_coordinates(field, points, output=float, order=1, mode="grid-wrap")
        for field in (snapshot.m, snapshot.strains[0], snapshot.strains[2])
    )
    wave1 = np.cos(_phase(strain1, offsets, axis=0))
    wave3 = np.cos(_phase(strain3, offsets, axis=1))
    site_x = (1 + wave1) * (1 + wave3) / 4
    site_y = (1 - wave1) * (1 - wave3) / 4
    weighted = weight_x * site_x + weight_y * site_y
    return Density(
        x=a0 * offsets,
        z=a0 * offsets,
        corner=corner,
        site_x=site_x,
        site_y=site_y,
        atomic_number=(weighted - weighted.mean()) / weighted.std(),
        m=m,
    )


def _most_varied_window(m: np.ndarray, window: int) -> tuple[int, int]:
    """The corner of the window in which m has the largest variance."""
    m = m.astype(float)
    mean, mean_square = (ndimage.uniform_filter(each, window, mode="wrap") for each in (m, m**2))
    centre = np.unravel_index(np.argmax(mean_square - mean**2), m.shape)
    x, z = (np.array(centre) - window // 2) % m.shape
    return int(x), int(z)


def _phase(strain: np.ndarray, offsets: np.ndarray, *, axis: int) -> np.ndarray:
    """φ from the window's middle line, which keeps the drift between lines smallest."""
    phase = cumulative_trapezoid(2 * np.pi * np.exp(-strain), offsets, axis=axis, initial=0)
    return phase - np.take(phase, [len(offsets) // 2], axis=axis)

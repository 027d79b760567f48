"""The atomic lattice, rebuilt from the strain fields."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.integrate import cumulative_trapezoid

from martensia.physics import checks
from martensia.physics.apfc.results import Snapshot
from martensia.physics.apfc.sheared_lattice import source_cells

MAX_SAMPLES = 4096


@dataclass(frozen=True, kw_only=True, eq=False)
class Density:
    """A window on the 1-3 plane. Every field has the shape (len(x), len(z)).

    Attributes:
        x, z: Positions in Å along stretches 1 and 3, from the window's corner.
        corner: The grid cell at that corner. The window may wrap round the periodic edges.
        site_x, site_y: Densities of the two B2 sublattices, from 0 to 1.
        atomic_number: Their sum weighted by atomic number, with mean 0 and variance 1.
        m, variant: The order parameters at the same points.
    """

    x: np.ndarray
    z: np.ndarray
    corner: tuple[int, int]
    site_x: np.ndarray
    site_y: np.ndarray
    atomic_number: np.ndarray
    m: np.ndarray
    variant: np.ndarray | None = None


def rebuild_density(
    snapshot: Snapshot,
    *,
    a0: float,
    atomic_numbers: tuple[float, float],
    window: int = 16,
    samples_per_cell: int = 12,
    corner: tuple[int, int] | None = None,
) -> Density:
    """n_X, n_Y = (1 ± cos φ₁)(1 ± cos φ₃) / 4, where φᵢ = ∫ 2π / (a0 exp εᵢ) along axis i.

    With shear, φ is 2π times the undeformed position of each point, so the rows lean at β.
    The model has no length in Å, so one grid cell is drawn as one parent lattice constant.

    Args:
        a0: Parent lattice constant, Å.
        atomic_numbers: Mean atomic number on the X site and on the Y site.
        window: Cells per side, cut to the grid.
        samples_per_cell: Points per cell along each axis.
        corner: The window's first cell. By default it is placed on a front or a twin boundary.
    """
    a0 = checks.positive("a0", a0)
    weight_x, weight_y = (checks.positive("an atomic number", each) for each in atomic_numbers)
    window = min(checks.whole("window", window, 2), *snapshot.m.shape)
    samples_per_cell = checks.whole("samples_per_cell", samples_per_cell, 3, MAX_SAMPLES // window)

    if corner is None:
        corner = _most_varied_window(snapshot, window)
    x, z = (checks.whole("corner", corner[axis], 0, snapshot.m.shape[axis] - 1) for axis in (0, 1))
    offsets = np.arange(window * samples_per_cell) / samples_per_cell
    if snapshot.shear is None:
        points = np.array(np.meshgrid(x + offsets, z + offsets, indexing="ij"))
        strain1, strain3 = (_sample(field, points) for field in snapshot.strains[::2])
        wave1 = np.cos(_phase(strain1, offsets, axis=0))
        wave3 = np.cos(_phase(strain3, offsets, axis=1))
    else:
        points = _sheared_points(snapshot.strains, snapshot.shear, (x, z), window, offsets)
        wave1, wave3 = np.cos(2 * np.pi * points)
    site_x = (1 + wave1) * (1 + wave3) / 4
    site_y = (1 - wave1) * (1 - wave3) / 4
    weighted = weight_x * site_x + weight_y * site_y
    return Density(
        x=a0 * offsets,
        z=a0 * offsets,
        corner=(x, z),
        site_x=site_x,
        site_y=site_y,
        atomic_number=(weighted - weighted.mean()) / weighted.std(),
        m=_sample(snapshot.m, points),
        variant=None if snapshot.variant is None else _sample(snapshot.variant, points),
    )


def _sample(field: np.ndarray, points: np.ndarray) -> np.ndarray:
    return ndimage.map_coordinates(field, points, output=float, order=1, mode="grid-wrap")


def _sheared_points(
    strains: np.ndarray,
    shear: np.ndarray,
    corner: tuple[int, int],
    window: int,
    offsets: np.ndarray,
) -> np.ndarray:
    """The grid coordinates of the material that fills the window, shape (2, n, n)."""
    centre = np.add(corner, window // 2)
    # Twice the window, since shear brings in material from outside it.
    around = np.mgrid[-window : window + 1, -window : window + 1] + centre[:, None, None]
    squared_edges = np.exp([2 * _sample(field, around) for field in strains[::2]])
    from_centre = offsets - window // 2
    drawn = np.add.outer(from_centre, 1j * from_centre)
    sources = source_cells(squared_edges, _sample(shear, around), drawn)
    return np.stack([sources.real, sources.imag]) + centre[:, None, None]


def _most_varied_window(snapshot: Snapshot, window: int) -> tuple[int, int]:
    """The corner of the window in which the order parameters have the largest variance."""

    def variance(field: np.ndarray) -> np.ndarray:
        mean, square = (ndimage.uniform_filter(field**n, window, mode="wrap") for n in (1, 2))
        return square - mean**2

    m = snapshot.m.astype(float)
    varied = variance(m)
    if snapshot.variant is not None:
        varied += variance(snapshot.variant.astype(float) / 2)
    centre = np.unravel_index(np.argmax(varied), m.shape)
    x, z = (np.array(centre) - window // 2) % m.shape
    return int(x), int(z)


def _phase(strain: np.ndarray, offsets: np.ndarray, *, axis: int) -> np.ndarray:
    """φ from the window's middle line, which keeps the drift between lines smallest."""
    phase = cumulative_trapezoid(2 * np.pi * np.exp(-strain), offsets, axis=axis, initial=0)
    return phase - np.take(phase, [len(offsets) // 2], axis=axis)

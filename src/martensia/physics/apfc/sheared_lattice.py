"""Where the cells of a sheared lattice lie. Points of the plane are complex numbers x + i z."""

import numpy as np
from scipy import fft
from scipy.interpolate import griddata

_ROUNDS = 200


def source_cells(squared_edges: np.ndarray, shear: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The place in the undeformed patch that each of `points` came from, both from its centre.

    Args:
        squared_edges: C_xx and C_zz of a square patch, shape (2, n, n).
        shear: C_xz / 2, shape (n, n).
    """
    xx, zz = squared_edges
    area = np.sqrt(np.maximum(xx * zz - 4 * shear**2, 0))
    # The two columns of the stretch tensor √C.
    edges = np.stack([xx + area + 2j * shear, 2 * shear + 1j * (zz + area)])
    placed = _fit_together(edges / np.sqrt(xx + zz + 2 * area))
    offsets = np.arange(len(shear)) - (len(shear) - 1) / 2
    sources = np.add.outer(offsets, 1j * offsets)
    nodes = placed.real.ravel(), placed.imag.ravel()
    return griddata(nodes, sources.ravel(), (points.real, points.imag), fill_value=0)


def _fit_together(edges: np.ndarray) -> np.ndarray:
    """Cell positions whose differences best match `edges`, with each cell free to turn.

    Strain leaves the rotation open, and that of linear elasticity is a degree out at a twin
    boundary. So least-squares positions and best rotations are found in turn.
    """
    waves = 2 - 2 * np.cos(np.pi * np.arange(edges.shape[1]) / edges.shape[1])
    stiffness = np.add.outer(waves, waves)
    stiffness[0, 0] = np.inf
    along_x, along_z = edges
    for _ in range(_ROUNDS):
        load = _imbalance(along_x) + _imbalance(along_z.T).T
        placed = fft.idctn(fft.dctn(load) / stiffness)
        overlap = np.sum(np.gradient(placed) * edges.conj(), axis=0)
        along_x, along_z = edges * np.exp(1j * np.angle(overlap))
    # The fit leaves one rotation of the whole free. Remove it from the middle, which is drawn.
    middle = slice(len(placed) // 4, -(len(placed) // 4))
    return placed * np.exp(-1j * np.angle(overlap[middle, middle].sum()))


def _imbalance(edges: np.ndarray) -> np.ndarray:
    """The link that arrives at each cell along axis 0, less the one that leaves it."""
    return -np.diff((edges[1:] + edges[:-1]) / 2, axis=0, prepend=0, append=0)

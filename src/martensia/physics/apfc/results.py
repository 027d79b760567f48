"""What a cycle gives back."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, kw_only=True, eq=False)
class Snapshot:
    """The fields at one temperature (K). `fraction` is the mean of m.

    Attributes:
        m: 0 is parent and 1 is product; shape (nx, nz), like the other scalar fields.
        strains: Log-strains of the cell's edges along x, y and z; shape (3, nx, nz).
        variant: η, which is +1 and −1 in the two twins, and 0 in the parent and in B19.
        shear: The Green strain xz. The cell's angle has cosine 2 shear / exp(ε_x + ε_z).
            The stretch model has neither `variant` nor `shear`.
    """

    temperature: float
    fraction: float
    m: np.ndarray
    strains: np.ndarray
    variant: np.ndarray | None = None
    shear: np.ndarray | None = None

    def principal_strains(self) -> np.ndarray:
        """Log-strains along the principal axes, shape (3, nx, nz). The second is along y."""
        if self.shear is None:
            return self.strains
        xx, zz = np.exp(2 * self.strains[::2])
        centre, radius = (xx + zz) / 2, np.hypot((xx - zz) / 2, 2 * self.shear)
        least, most = np.log(np.maximum([centre - radius, centre + radius], 1e-6)) / 2
        return np.stack([least, self.strains[1], most])


@dataclass(frozen=True, kw_only=True, eq=False)
class Branch:
    """Product fraction against temperature (K), and snapshots, all in order of time."""

    temperature: np.ndarray
    fraction: np.ndarray
    snapshots: tuple[Snapshot, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class CycleResult:
    """One cooling and heating cycle.

    Attributes:
        temperatures: Ms, M50, Mf, As, A50 and Af in K, read from the two curves.
        cold_stretches: exp of each mean principal log-strain at the coldest point.
        time_step, steps: The step that was used, and how many were taken.
    """

    temperatures: dict[str, float]
    cooling: Branch
    heating: Branch
    cold_stretches: tuple[float, ...]
    time_step: float
    steps: int

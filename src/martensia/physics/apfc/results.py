"""What a cycle gives back."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, kw_only=True, eq=False)
class Snapshot:
    """The fields at one temperature (K). `fraction` is the mean of m."""

    temperature: float
    fraction: float
    m: np.ndarray  # (nx, nz); 0 is parent, 1 is product
    strains: np.ndarray  # (3, nx, nz); principal log-strains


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
        cold_stretches: exp of each mean log-strain at the coldest point.
        time_step, steps: The step that was used, and how many were taken.
    """

    temperatures: dict[str, float]
    cooling: Branch
    heating: Branch
    cold_stretches: tuple[float, ...]
    time_step: float
    steps: int

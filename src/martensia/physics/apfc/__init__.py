"""Amplitude phase-field crystal: a cooling and heating cycle, and the lattice rebuilt from it."""

from martensia.physics.apfc.cycle import run_cycle, run_path
from martensia.physics.apfc.density import Density, rebuild_density
from martensia.physics.apfc.disorder import quenched_disorder
from martensia.physics.apfc.results import Branch, CycleResult, Snapshot
from martensia.physics.apfc.settings import CycleSettings

__all__ = [
    "Branch",
    "CycleResult",
    "CycleSettings",
    "Density",
    "Snapshot",
    "quenched_disorder",
    "rebuild_density",
    "run_cycle",
    "run_path",
]

"""The cooling and heating cycle."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from martensia.physics.apfc.disorder import checked_disorder, quenched_disorder
from martensia.physics.apfc.driver import Stepper, follow, ramp, temperature_range
from martensia.physics.apfc.observers import (
    BranchRecorder,
    ProgressMeter,
    transformation_temperatures,
)
from martensia.physics.apfc.results import Branch, CycleResult
from martensia.physics.apfc.settings import CycleSettings
from martensia.physics.apfc.stretch_equation import StretchEquation
from martensia.physics.apfc.stretch_stepper import StretchStepper
from martensia.physics.theta import Theta

_DEFAULT_SETTINGS = CycleSettings()


def run_cycle(
    theta: Theta,
    settings: CycleSettings = _DEFAULT_SETTINGS,
    *,
    disorder: ArrayLike | None = None,
    snapshots: bool = True,
    progress: Callable[[float], object] | None = None,
) -> CycleResult:
    """Cool the parent phase through its transformation with the stretch model, and reheat it.

    Args:
        disorder: δT0 in K, shape (nx, nz). By default it is drawn from the seed.
        snapshots: Keep the fields at the ends of each branch and near 25, 50 and 75% product.
        progress: Called with the fraction done, from 0 to 1.
    """
    offsets = (
        quenched_disorder(settings) if disorder is None else checked_disorder(disorder, settings)
    )
    span = temperature_range(theta, settings)
    stepper = StretchStepper(StretchEquation(theta, settings, offsets), span)
    return drive_cycle(stepper, span, settings, snapshots=snapshots, progress=progress)


def drive_cycle(
    stepper: Stepper,
    span: tuple[float, float],
    settings: CycleSettings,
    *,
    snapshots: bool,
    progress: Callable[[float], object] | None,
) -> CycleResult:
    """Take any model from the hot end of `span` to the cold end, and back."""
    cold, hot = span
    down = ramp(hot, cold, stepper.time_step, settings)
    meters = [] if progress is None else [ProgressMeter(progress, travel=2 * (hot - cold))]
    temperatures: dict[str, float] = {}

    def run_branch(path: np.ndarray) -> Branch:
        recorder = BranchRecorder(stepper, snapshots=snapshots)
        follow(stepper, path, settings, [recorder, *meters])
        branch = recorder.finish()
        temperatures.update(transformation_temperatures(branch, settings.onset_fraction))
        return branch

    cooling = run_branch(down)
    cold_strains = stepper.snapshot(cold).strains.mean(axis=(1, 2), dtype=float)
    heating = run_branch(down[::-1].copy())
    return CycleResult(
        temperatures=temperatures,
        cooling=cooling,
        heating=heating,
        cold_stretches=tuple(np.exp(cold_strains).tolist()),
        time_step=stepper.time_step,
        steps=2 * (len(down) - 1),
    )

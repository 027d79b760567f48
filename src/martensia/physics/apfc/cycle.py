"""The cooling and heating cycle, and other paths of temperature."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from martensia.errors import MartensiaError
from martensia.physics import checks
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
from martensia.physics.apfc.variant_equation import VariantEquation
from martensia.physics.apfc.variant_stepper import VariantStepper
from martensia.physics.theta import Theta

MAX_FRAMES = 1000
_DEFAULT_SETTINGS = CycleSettings()

Progress = Callable[[float], object]


def run_cycle(
    theta: Theta,
    settings: CycleSettings = _DEFAULT_SETTINGS,
    *,
    disorder: ArrayLike | None = None,
    snapshots: bool = True,
    frames: int = 0,
    progress: Progress | None = None,
) -> CycleResult:
    """Cool the parent phase through its transformation with `settings.model`, and reheat it.

    Args:
        disorder: δT0 in K, shape (nx, nz). By default it is drawn from the seed.
        snapshots: Keep the fields at the ends of each branch and near 25, 50 and 75% product.
        frames: Keep about this many snapshots on each branch, those among them, for animation.
        progress: Called with the fraction done, from 0 to 1.
    """
    cold, hot = temperature_range(theta, settings)
    stepper = _stepper(theta, settings, disorder, (cold, hot))
    down = ramp(hot, cold, stepper.time_step, settings)
    branches = _branches(stepper, [down, down[::-1].copy()], settings, snapshots, frames, progress)

    cooling = next(branches)
    temperatures = transformation_temperatures(cooling, settings.onset_fraction)
    cold_strains = stepper.snapshot(cold).principal_strains().mean(axis=(1, 2), dtype=float)
    heating = next(branches)
    return CycleResult(
        temperatures=temperatures | transformation_temperatures(heating, settings.onset_fraction),
        cooling=cooling,
        heating=heating,
        cold_stretches=tuple(np.exp(cold_strains).tolist()),
        time_step=stepper.time_step,
        steps=2 * (len(down) - 1),
    )


def run_path(
    theta: Theta,
    turning_points: Iterable[float],
    settings: CycleSettings = _DEFAULT_SETTINGS,
    *,
    disorder: ArrayLike | None = None,
    snapshots: bool = True,
    frames: int = 0,
    progress: Progress | None = None,
) -> tuple[Branch, ...]:
    """Start as the parent at the first temperature (K), and ramp to each of the others in turn.

    It gives one branch for each ramp, as for minor loops. The options are those of `run_cycle`.
    """
    points = [checks.non_negative("a turning point", each) for each in turning_points]
    if len(points) < 2 or any(start == stop for start, stop in pairwise(points)):
        raise MartensiaError("a path needs two or more temperatures, each unlike the one before")
    stepper = _stepper(theta, settings, disorder, (min(points), max(points)))
    ramps = [ramp(start, stop, stepper.time_step, settings) for start, stop in pairwise(points)]
    return tuple(_branches(stepper, ramps, settings, snapshots, frames, progress))


def _stepper(
    theta: Theta, settings: CycleSettings, disorder: ArrayLike | None, span: tuple[float, float]
) -> Stepper:
    offsets = (
        quenched_disorder(settings) if disorder is None else checked_disorder(disorder, settings)
    )
    if settings.model == "variant":
        return VariantStepper(VariantEquation(theta, settings, offsets))
    return StretchStepper(StretchEquation(theta, settings, offsets), span)


def _branches(
    stepper: Stepper,
    ramps: Sequence[np.ndarray],
    settings: CycleSettings,
    snapshots: bool,
    frames: int,
    progress: Progress | None,
) -> Iterator[Branch]:
    """Follow each ramp when its branch is asked for, and leave the stepper at its end."""
    frames = checks.whole("frames", frames, 0, MAX_FRAMES)
    travels = [float(abs(path[-1] - path[0])) for path in ramps]
    meters = [] if progress is None else [ProgressMeter(progress, travel=sum(travels))]
    for path, travel in zip(ramps, travels, strict=True):
        recorder = BranchRecorder(stepper, snapshots=snapshots, frames=frames, travel=travel)
        follow(stepper, path, settings, [recorder, *meters])
        yield recorder.finish()

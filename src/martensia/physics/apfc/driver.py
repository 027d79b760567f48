"""Takes any model along a temperature ramp, and lets observers watch."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from martensia.errors import MartensiaError
from martensia.physics.apfc.results import Snapshot
from martensia.physics.apfc.settings import CycleSettings
from martensia.physics.apfc.variant_equation import hardening
from martensia.physics.theta import Theta

MAX_RAMP_STEPS = 10_000_000
_STABILITY_HEADROOM = 0.8
_LARGEST_AUTOMATIC_STEP = 0.1

Observer = Callable[[float, float], None]
"""Called with the temperature and the product fraction at each sample of a ramp."""


class Stepper(Protocol):
    """A model's fields, and the means to move them forward in time."""

    time_step: float

    def advance(self, temperatures: np.ndarray) -> None:
        """Take one step at each temperature."""

    def fraction(self) -> float:
        """The product fraction now."""

    def snapshot(self, temperature: float) -> Snapshot:
        """A copy of the fields now."""


def temperature_range(theta: Theta, settings: CycleSettings) -> tuple[float, float]:
    """The cold and hot ends of a cycle."""
    reach = theta.H / 2 + settings.temperature_margin
    if settings.model == "variant":
        reach += hardening(theta, settings) / 2
    return max(theta.T0 - reach, 0.0), theta.T0 + reach


def stable_time_step(limit: float, settings: CycleSettings) -> float:
    """The step that was asked for, or one safely below the limit of stability."""
    if settings.time_step is None:
        return min(_LARGEST_AUTOMATIC_STEP, _STABILITY_HEADROOM * limit)
    if settings.time_step > limit:
        raise MartensiaError(
            f"time_step {settings.time_step:g} is unstable: the limit for this θ and these "
            f"settings is {limit:.3g}; leave it unset to have it chosen"
        )
    return settings.time_step


def ramp(start: float, stop: float, time_step: float, settings: CycleSettings) -> np.ndarray:
    """The temperature at the start, and then after each step."""
    steps = abs(stop - start) / settings.cooling_rate / time_step
    if steps > MAX_RAMP_STEPS:
        raise MartensiaError(
            f"a branch from {start:g} to {stop:g} K needs {steps:.2g} steps of {time_step:.2g}, "
            f"and the limit is {MAX_RAMP_STEPS:.0e}: raise cooling_rate"
        )
    return np.linspace(start, stop, max(round(steps), 1) + 1)


def follow(
    stepper: Stepper, path: np.ndarray, settings: CycleSettings, observers: Sequence[Observer]
) -> None:
    """Step along a ramp. Observers see both of its ends, and a sample every `sample_interval`."""
    stride = max(round(settings.sample_interval / settings.cooling_rate / stepper.time_step), 1)
    last = len(path) - 1
    reached = 0
    for sample in [*range(0, last, stride), last]:
        stepper.advance(path[reached + 1 : sample + 1])
        reached = sample
        temperature, fraction = float(path[sample]), stepper.fraction()
        for observe in observers:
            observe(temperature, fraction)

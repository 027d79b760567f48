"""What is recorded along a ramp, and the temperatures read from it."""

from collections.abc import Callable

import numpy as np

from martensia.errors import MartensiaError
from martensia.physics.apfc.driver import Stepper
from martensia.physics.apfc.results import Branch, Snapshot

SNAPSHOT_FRACTIONS = (0.25, 0.5, 0.75)


class BranchRecorder:
    """Keeps the curve and, if asked, the fields at both ends and on passing set fractions.

    It adds others to make about `frames`, along a curve that spans `travel` kelvin. Most go to
    the part where the fraction changes, but never more than one to a sample.
    """

    def __init__(
        self, stepper: Stepper, *, snapshots: bool, frames: int = 0, travel: float = 1.0
    ) -> None:
        self._stepper = stepper
        self._keeps_fields = snapshots or frames > 0
        self._frames = frames
        self._travel = travel
        self._levels_ahead = set(SNAPSHOT_FRACTIONS)
        self._temperatures: list[float] = []
        self._fractions: list[float] = []
        self._snapshots: list[Snapshot] = []

    def __call__(self, temperature: float, fraction: float) -> None:
        if self._keeps_fields and (
            not self._fractions
            or self._passes_a_level(fraction)
            or self._frames_due(temperature, fraction) >= len(self._snapshots)
        ):
            self._snapshots.append(self._stepper.snapshot(temperature))
        self._temperatures.append(temperature)
        self._fractions.append(fraction)

    def finish(self) -> Branch:
        """The branch, while the stepper is still at its end."""
        end = self._temperatures[-1]
        if self._keeps_fields and self._snapshots[-1].temperature != end:
            self._snapshots.append(self._stepper.snapshot(end))
        return Branch(
            temperature=np.array(self._temperatures),
            fraction=np.array(self._fractions),
            snapshots=tuple(self._snapshots),
        )

    def _frames_due(self, temperature: float, fraction: float) -> int:
        ramped = abs(temperature - self._temperatures[0]) / self._travel
        transformed = abs(fraction - self._fractions[0])
        return int(self._frames * (ramped + 3 * transformed) / 4)

    def _passes_a_level(self, fraction: float) -> bool:
        low, high = sorted((self._fractions[-1], fraction))
        passed = {level for level in self._levels_ahead if low <= level <= high}
        self._levels_ahead -= passed
        return bool(passed)


class ProgressMeter:
    """Reports the share of a total temperature travel that is done, once per percent."""

    def __init__(self, report: Callable[[float], object], *, travel: float) -> None:
        self._report = report
        self._travel = travel
        self._travelled = 0.0
        self._temperature: float | None = None
        self._percent = -1

    def __call__(self, temperature: float, fraction: float) -> None:
        if self._temperature is not None:
            self._travelled += abs(temperature - self._temperature)
        self._temperature = temperature
        percent = round(100 * self._travelled / self._travel)
        if percent > self._percent:
            self._percent = percent
            self._report(percent / 100)


def transformation_temperatures(branch: Branch, onset_fraction: float) -> dict[str, float]:
    """Ms, M50 and Mf of a cooling branch, or As, A50 and Af of a heating one."""
    start, stop = branch.temperature[[0, -1]]
    if stop < start:
        direction, names, done = "cooling", ("Ms", "M50", "Mf"), branch.fraction
    else:
        direction, names, done = "heating", ("As", "A50", "Af"), 1 - branch.fraction
    found = {}
    for name, level in zip(names, (onset_fraction, 0.5, 1 - onset_fraction), strict=True):
        after = int(np.argmax(done >= level))
        if after == 0:
            advice = (
                "T0 − H/2 is too near absolute zero, or below it"
                if stop == 0
                else "raise temperature_margin or noise, or lower cooling_rate"
            )
            raise MartensiaError(
                f"no {name}: {direction} from {start:.1f} to {stop:.1f} K never crosses "
                f"{level:.0%} transformed; {advice}"
            )
        around = slice(after - 1, after + 1)
        found[name] = float(np.interp(level, done[around], branch.temperature[around]))
    return found

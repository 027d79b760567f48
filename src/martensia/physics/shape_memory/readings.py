"""What is read from a loop at constant stress, in the same way whether measured or computed."""

from dataclasses import dataclass

import numpy as np

from martensia.errors import MartensiaError
from martensia.physics.material import Array

SHARES = (0.25, 0.5, 0.75)
# As shares of its range, how far a branch's temperature may turn back, and how far it may jump.
_WANDER, _GAP = 0.2, 0.5


@dataclass(frozen=True, eq=False)
class IsobaricLoop:
    """One cooling and one heating, in either order, in MPa, K and plain strain."""

    stress: float
    temperature: Array
    strain: Array


@dataclass(frozen=True, eq=False)
class Reading:
    """`strain` is the range, negative in compression. The rest are the K at each of `SHARES`."""

    strain: float
    cooling: Array
    heating: Array

    @property
    def temperatures(self) -> dict[str, float]:
        """Half-way, and where the chord from 25% to 75% meets the two ends."""
        (_, m50, _), (_, a50, _) = self.cooling, self.heating
        cooling, heating = np.ptp(self.cooling), np.ptp(self.heating)
        found = {"Ms": m50 + cooling, "M50": m50, "Mf": m50 - cooling}
        found |= {"As": a50 - heating, "A50": a50, "Af": a50 + heating}
        return {name: float(kelvin) for name, kelvin in found.items()}


def read_loop(loop: IsobaricLoop) -> Reading:
    """Cooling is taken to strain a sample along its stress."""
    extent, sign = float(np.ptp(loop.strain)), -1 if loop.stress < 0 else 1
    if extent == 0:
        raise MartensiaError("the strain does not change")
    along = sign * loop.strain
    progress = (along - along.min()) / extent
    cooling, heating = (
        _crossings(loop.temperature[branch], progress[branch])
        for branch in _branches(loop.temperature)
    )
    return Reading(sign * extent, cooling, heating)


def _branches(temperature: Array) -> tuple[np.ndarray, np.ndarray]:
    """The indices of cooling and of heating, each from hot to cold. The loop may start anywhere."""
    from_hottest = np.roll(np.arange(len(temperature)), -int(np.argmax(temperature)))
    coldest = int(np.argmin(temperature[from_hottest]))
    cooling = from_hottest[: coldest + 1]
    heating = np.append(from_hottest[coldest:], from_hottest[0])[::-1]
    span = np.ptp(temperature)
    for kelvin in (temperature[cooling], temperature[heating]):
        turns_back = (kelvin - np.minimum.accumulate(kelvin)).max() > _WANDER * span
        if span == 0 or turns_back or np.abs(np.diff(kelvin)).max() > _GAP * span:
            raise MartensiaError("a loop must be one cooling and one heating over the same range")
    return cooling, heating


def _crossings(temperature: Array, progress: Array) -> Array:
    """Only the largest rise counts, since thermal expansion may cross a level outside it."""
    end = int(np.argmax(progress - np.minimum.accumulate(progress))) + 1
    rise = slice(int(np.argmin(progress[:end])), end)
    return np.array([_crossing(temperature[rise], progress[rise], share) for share in SHARES])


def _crossing(temperature: Array, progress: Array, share: float) -> float:
    """Noise crosses a level several times, so this is the median of the crossings."""
    above = progress >= share
    if above[0] or not above[-1]:
        raise MartensiaError(
            "no full loop: strain must grow along the stress on cooling, and return on heating"
        )
    at = np.flatnonzero(above[1:] != above[:-1])
    part = (share - progress[at]) / (progress[at + 1] - progress[at])
    return float(np.median(temperature[at] + part * (temperature[at + 1] - temperature[at])))

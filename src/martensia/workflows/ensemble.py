"""Many cycles over θ's intervals and the disorder, and the 90% bands that they give."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from martensia.datasets.dataset import TEMPERATURES
from martensia.errors import MartensiaError
from martensia.physics import checks
from martensia.physics.apfc import Branch, CycleSettings, run_cycle
from martensia.physics.theta import Theta
from martensia.surrogates.intervals import COVERAGE
from martensia.workflows.parallel import fan_out, progress_bar
from martensia.workflows.properties import THETA
from martensia.workflows.theta import half_width_of, sample_theta

MOST_MEMBERS = 10_000
FRACTIONS = np.arange(2, 99, 3) / 100

_BRANCHES = ("cooling", "heating")
_QUANTILES = {"_lo": (1 - COVERAGE) / 2, "": 0.5, "_hi": (1 + COVERAGE) / 2}
# Beside θ's error, that of a small grid is slight.
_LARGEST_SIDE = 64


@dataclass(frozen=True, kw_only=True, eq=False)
class Ensemble:
    """The members that completed their cycle.

    Attributes:
        members: Each one's numbers of θ, its `seed`, and Ms to Af.
        crossings: For each branch, the temperature at each of `FRACTIONS`; a row is a member.
        varied: The numbers of θ that have an interval.
        failures: Why each of the other members gave no loop.
    """

    members: pd.DataFrame
    crossings: dict[str, np.ndarray]
    varied: list[str]
    shape: tuple[int, int]
    failures: list[str]

    def intervals(self) -> pd.DataFrame:
        """`lo`, `median` and `hi` for each of Ms to Af, in K."""
        ends = _quantiles(self.members[TEMPERATURES].to_numpy())
        return pd.DataFrame(ends.T, TEMPERATURES, ["lo", "median", "hi"])

    def bands(self, *, centred: bool = False) -> pd.DataFrame:
        """At each `fraction`, each branch's median, `_lo` and `_hi`; from T0 if `centred`."""
        columns, origins = {"fraction": FRACTIONS}, self.members[["T0"]].to_numpy() * centred
        for name, kelvin in self.crossings.items():
            columns |= zip(
                (name + it for it in _QUANTILES), _quantiles(kelvin - origins), strict=True
            )
        return pd.DataFrame(columns)

    def describe(self) -> str:
        varied = "θ's intervals and the disorder"
        if not self.varied:
            varied = "the disorder alone, since θ has no intervals"
        line = (
            f"{len(self.members)} members on {self.shape[0]} × {self.shape[1]} cells vary {varied}"
        )
        if self.failures:
            line += f". The intervals leave out {len(self.failures)} more: {self.failures[0]}"
        return line

    def flat_intervals(self) -> dict[str, float]:
        """`Ms_lo` to `Af_hi`."""
        table = self.intervals()
        return {f"{name}_{end}": table[end][name] for name in table.index for end in ("lo", "hi")}

    def to_dict(self) -> dict[str, Any]:
        return {
            "members": len(self.members),
            "failed": len(self.failures),
            "grid": list(self.shape),
            "varied": self.varied,
            "median": self.intervals()["median"].to_dict(),
            "bands": self.bands().round(2).to_dict("list"),
        }


def run_ensemble(theta: Theta, settings: CycleSettings, count: int, jobs: int = -1) -> Ensemble:
    """Each member has its own θ and its own seed. `settings.seed` fixes them all."""
    count = checks.whole("ensemble", count, 2, MOST_MEMBERS)
    varied = [name for name in THETA if name != "product" and half_width_of(theta, name)]
    if "T0" in varied:
        nx, nz = (min(side, _LARGEST_SIDE) for side in settings.shape)
        settings = replace(settings, grid=(nx, nz))
    tasks = [
        (sample, replace(settings, seed=settings.seed + number))
        for number, sample in enumerate(sample_theta(theta, count, settings.seed), 1)
    ]
    rows, curves, failures = [], [], []
    with progress_bar("ensemble", count) as bar:
        for outcome in fan_out(_member, tasks, jobs):
            if isinstance(outcome, str):
                failures.append(outcome)
            else:
                rows.append(outcome[0])
                curves.append(outcome[1])
            bar.update()
    if len(rows) < 2:
        raise MartensiaError(f"{len(failures)} of the {count} members failed: {failures[0]}")
    return Ensemble(
        members=pd.DataFrame(rows),
        crossings=dict(zip(_BRANCHES, np.stack(curves, axis=1), strict=True)),
        varied=varied,
        shape=settings.shape,
        failures=failures,
    )


def _member(theta: Theta, settings: CycleSettings) -> tuple[dict[str, Any], np.ndarray] | str:
    try:
        cycle = run_cycle(theta, settings, snapshots=False)
    except MartensiaError as error:
        return str(error)
    row = {name: getattr(theta, name) for name in THETA} | {"seed": settings.seed}
    row |= {name: cycle.temperatures[name] for name in TEMPERATURES}
    return row, np.stack([_crossings(cycle.cooling, 1), _crossings(cycle.heating, -1)])


def _crossings(branch: Branch, sense: int) -> np.ndarray:
    """Where the branch first passes each fraction. `sense` is 1 if the fraction rises."""
    furthest = np.maximum.accumulate(sense * branch.fraction)
    return np.interp(sense * FRACTIONS, furthest, branch.temperature)


def _quantiles(values: np.ndarray) -> np.ndarray:
    # Hazen's rule puts a member in the middle of its stratum of the Latin hypercube.
    return np.quantile(values, list(_QUANTILES.values()), axis=0, method="hazen")

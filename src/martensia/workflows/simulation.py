"""One cooling and heating cycle for an alloy or a θ, tracked and drawn."""

import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from martensia.alloys.tokens import Basis
from martensia.datasets.dataset import TEMPERATURES
from martensia.errors import MartensiaError
from martensia.physics.apfc import CycleResult, CycleSettings, run_cycle
from martensia.physics.theta import Theta
from martensia.workflows.models import load_models
from martensia.workflows.parallel import fan_out, progress_bar, say
from martensia.workflows.properties import OFFSETS, THETA
from martensia.workflows.theta import describe_theta, is_synthetic, log_theta, predict_theta
from martensia.workspace import Workspace

if TYPE_CHECKING:
    from martensia.reports.cycle import CycleView
    from martensia.tracking.runs import Run, Tracker

_CURVE_POINTS = 300


@dataclass(frozen=True)
class Simulation:
    theta: Theta
    settings: CycleSettings
    cycle: CycleResult
    seconds: float

    @property
    def temperatures(self) -> dict[str, float]:
        return self.cycle.temperatures

    @property
    def limits(self) -> dict[str, float]:
        """The four temperatures by T0 ∓ H/2, where the model's phases lose stability."""
        return direct_temperatures(self.theta.T0, self.theta.H)

    def view(self) -> "CycleView":
        """What a page shows of it."""
        from martensia.reports.cycle import CycleView
        from martensia.reports.findings import median_caveat

        medians = [name for name in ("T0", "H") if self.theta.sources.get(name, {}).get("median")]
        return CycleView(
            theta=self.theta,
            cycle=self.cycle,
            described=describe_theta(self.theta),
            limits=self.limits,
            caveat=median_caveat(medians),
        )

    def to_dict(self) -> dict[str, Any]:
        return self.temperatures | {
            "cold_stretches": list(self.cycle.cold_stretches),
            "product": self.theta.product,
            "synthetic": is_synthetic(self.theta),
            "theta": self.theta.to_dict(),
        }


def simulate(
    alloy: str | Theta,
    *,
    blind: bool = False,
    basis: Basis | None = None,
    settings: CycleSettings | None = None,
    track: bool = True,
    report: bool = True,
    workspace: Workspace | None = None,
) -> Simulation:
    """Predict θ unless it is given, and run the cycle. The page goes to `results/`."""
    workspace = workspace or Workspace()
    if isinstance(alloy, Theta):
        theta = alloy
        _warn_of_domain(theta)
    else:
        theta = theta_for(alloy, blind=blind, basis=basis, track=False, workspace=workspace)
    with progress_bar("cycle", 1.0) as bar:
        simulation = run_simulation(
            theta,
            settings or CycleSettings(),
            snapshots=report,
            progress=lambda done: bar.update(done - bar.n),
        )
    page = _write_page(simulation, workspace) if report else None
    if track:
        from martensia.tracking.runs import Tracker

        log_simulation(Tracker(workspace), simulation, page)
    return simulation


def theta_for(
    alloy: str,
    *,
    blind: bool = False,
    basis: Basis | None = None,
    track: bool = True,
    workspace: Workspace | None = None,
) -> Theta:
    """Predict θ with the workspace's models, and say which they are."""
    workspace = workspace or Workspace()
    models = load_models(workspace, blind=blind)
    theta = predict_theta(models, alloy, basis)
    say(models.describe())
    _warn_of_domain(theta)
    if track:
        from martensia.tracking.runs import Tracker

        log_theta(Tracker(workspace), theta)
    return theta


def direct_temperatures(centre: Any, hysteresis: Any, width: Any = 0.0) -> dict[str, Any]:
    """Ms to Af without a simulation, for numbers or arrays."""
    return {name: centre + h * hysteresis + w * width for name, (h, w) in OFFSETS.items()}


def simulate_each(
    properties: pd.DataFrame, settings: CycleSettings, jobs: int, description: str = "cycles"
) -> pd.DataFrame:
    """Ms to Af for each row of `predict_properties`. A row without a complete θ gets NaN."""
    records = properties[[name for name in THETA if name in properties]].to_dict("records")
    rows = []
    with progress_bar(description, len(records)) as bar:
        for row in fan_out(_cycle_temperatures, [(each, settings) for each in records], jobs):
            rows.append(row)
            bar.update()
    return pd.DataFrame(rows, properties.index, TEMPERATURES, dtype=float)


def run_simulation(theta: Theta, settings: CycleSettings, **options: Any) -> Simulation:
    start = time.perf_counter()
    cycle = run_cycle(theta, settings, **options)
    return Simulation(theta, settings, cycle, time.perf_counter() - start)


def log_simulation(
    tracker: "Tracker",
    simulation: Simulation,
    page: Path | None = None,
    parent: "Run | None" = None,
) -> "Run":
    """A run in `apfc` that links back to its θ, and through it to each model."""
    theta, cycle = simulation.theta, simulation.cycle
    theta_run = log_theta(tracker, theta)
    name, synthetic = f"cycle {theta.alloy or 'from a file'}", is_synthetic(theta)
    with tracker.run("apfc", name, parent=parent or theta_run, synthetic=synthetic) as run:
        run.log(
            params={"alloy": theta.alloy} | asdict(simulation.settings),
            metrics=cycle.temperatures | {"seconds": simulation.seconds, "steps": cycle.steps},
            description=f"Driven by {theta_run.link('this θ')}, which links to each model.",
        )
        for quantity in ("temperature", "fraction"):
            curve = np.concatenate([getattr(it, quantity) for it in (cycle.cooling, cycle.heating)])
            run.log_curve(quantity, curve[:: len(curve) // _CURVE_POINTS + 1].tolist())
        if page:
            run.log_file(page)
    return run


def _write_page(simulation: Simulation, workspace: Workspace) -> Path:
    from martensia.reports.cycle import add_cycle
    from martensia.reports.page import Page, file_name

    theta, settings = simulation.theta, simulation.settings
    alloy, synthetic = theta.alloy or "a given θ", is_synthetic(theta)
    blind = any(source.get("blind") for source in theta.sources.values())
    page = Page(
        f"Cooling and heating {alloy}",
        f"The stretch model on {settings.shape[0]} × {settings.shape[1]} cells"
        + ", with θ from blind models" * blind,
        synthetic=synthetic,
    )
    add_cycle(page, simulation.view())
    constants = pd.DataFrame(asdict(settings).items(), columns=["Setting", "Value"])
    page.table(constants, "The constants of the cycle", folded=True)
    name = file_name("blind-simulation" if blind else "simulation", theta.alloy or "theta")
    path = page.write(workspace.results(synthetic=synthetic) / name)
    say(f"the page is at {path}")
    return path


def _cycle_temperatures(numbers: dict[str, Any], settings: CycleSettings) -> dict[str, float]:
    try:
        theta = Theta.from_dict(numbers)
    except MartensiaError:
        return {}
    return run_cycle(theta, settings, snapshots=False).temperatures


def _warn_of_domain(theta: Theta) -> None:
    if "domain" in theta.sources:
        say(f"outside the domain: {theta.sources['domain'].get('note')}")

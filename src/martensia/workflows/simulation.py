"""One cooling and heating cycle for an alloy or a θ, tracked and drawn."""

import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from martensia.alloys.tokens import Basis
from martensia.physics.apfc import CycleResult, CycleSettings, run_cycle
from martensia.physics.theta import Theta
from martensia.workflows.models import load_models
from martensia.workflows.parallel import progress_bar, say
from martensia.workflows.theta import is_synthetic, log_theta, predict_theta
from martensia.workspace import Workspace

if TYPE_CHECKING:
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
    else:
        models = load_models(workspace, blind=blind)
        theta = predict_theta(models, alloy, basis)
        say(models.describe())
    if "domain" in theta.sources:
        say(f"outside the domain: {theta.sources['domain'].get('note')}")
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
    raise NotImplementedError

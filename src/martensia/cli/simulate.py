"""`martensia simulate`."""

import json
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from martensia.cli import options as shared
from martensia.cli.options import Commands, Options
from martensia.cli.output import as_text
from martensia.errors import MartensiaError

if TYPE_CHECKING:
    import pandas as pd

    from martensia.physics.apfc import CycleSettings
    from martensia.workflows.simulation import Simulation


def add_commands(commands: Commands) -> None:
    parser = shared.command(commands, "simulate", simulate)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("alloy", nargs="?", metavar="ALLOY")
    source.add_argument("--theta", type=Path, metavar="FILE.json", help="a θ of your own")
    shared.add_blind(parser)
    shared.add_basis(parser)
    shared.add_treatment(parser)
    parser.add_argument(
        "--model",
        choices=["stretch", "variant"],
        help="default: variant, or stretch for a θ that lacks width or beta",
    )
    parser.add_argument("--grid", type=int, metavar="N", help="cells per side (default 256)")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="any constant of the cycle, such as noise=0 or seed=3",
    )
    parser.add_argument(
        "--ensemble", type=int, metavar="N", help="90%% intervals from N cycles over θ's errors"
    )
    parser.add_argument("--export", type=Path, metavar="DIR", help="write the fields for ParaView")
    shared.add_outputs(parser)
    shared.add_format(parser, "json")


def simulate(options: Options) -> None:
    """Cool and heat an alloy in the phase-field-crystal model."""
    from martensia.physics.theta import Theta
    from martensia.workflows.simulation import simulate

    simulation = simulate(
        Theta.load(options.theta) if options.theta else options.alloy,
        blind=options.blind,
        basis=options.basis,
        treatment=shared.treatment(options),
        model=options.model or "auto",
        settings=_cycle_settings(options),
        ensemble=options.ensemble,
        export=options.export,
        track=options.track,
        report=options.report,
    )
    if options.format == "json":
        print(json.dumps(simulation.to_dict(), indent=2))
    else:
        print(_as_table(simulation))


def _cycle_settings(options: Options) -> "CycleSettings":
    from martensia.physics.apfc import CycleSettings

    known = [field.name for field in fields(CycleSettings) if field.name != "model"]
    values: dict[str, Any] = {} if options.grid is None else {"grid": options.grid}
    for name, _, text in (entry.partition("=") for entry in options.set):
        if name not in known:
            raise MartensiaError(f"unknown setting {name} (known: {', '.join(known)})")
        try:
            values[name] = json.loads(text)
        except ValueError:
            raise MartensiaError(f"{name} needs a number, not {text!r}") from None
    return CycleSettings(**values)


def _temperatures(simulation: "Simulation") -> "pd.DataFrame":
    import pandas as pd

    table = pd.DataFrame({f"{simulation.settings.model} model": simulation.temperatures})
    if simulation.identity:
        table["T0 ∓ H/2 ± width/2"] = pd.Series(simulation.identity)
    if simulation.ensemble:
        table = table.join(simulation.ensemble.intervals().set_axis(["5%", "50%", "95%"], axis=1))
    return table.reset_index(names="K")


def _as_table(simulation: "Simulation") -> str:
    from martensia.datasets.dataset import UNITS
    from martensia.workflows.theta import describe_theta

    theta = simulation.theta
    lines = [as_text(_temperatures(simulation), ".1f"), ""]
    if medians := simulation.medians(with_width=True):
        lines.append(f"a training median stands in for {', '.join(medians)}")
    if simulation.ensemble:
        lines.append(simulation.ensemble.describe())
    stretches = ", ".join(f"{each:.4f}" for each in simulation.cycle.cold_stretches)
    lines += [f"cold stretches {stretches}; predicted product {theta.product}", "", "θ"]
    for name, entry in describe_theta(theta).iterrows():
        value = entry.value if isinstance(entry.value, str) else f"{entry.value:.5g}"
        lines.append(f"{name:<12}{value:>8} {UNITS.get(name, ''):<4} {entry.source}")
    return "\n".join(lines)

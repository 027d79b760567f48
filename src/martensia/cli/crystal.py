"""`martensia crystal`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from martensia.cli import options as shared
from martensia.cli.options import Commands, Options
from martensia.cli.output import as_text, printable
from martensia.errors import MartensiaError


def add_commands(commands: Commands) -> None:
    parser = shared.command(commands, "crystal", crystal)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("alloy", nargs="?", metavar="ALLOY")
    source.add_argument(
        "--cell", metavar="a0,a,b,c,beta", help="a measured cell in Å and degrees; B19 has no beta"
    )
    source.add_argument("--theta", type=Path, metavar="FILE.json", help="a θ of your own")
    shared.add_blind(parser)
    shared.add_basis(parser)
    shared.add_outputs(parser)
    shared.add_format(parser, "json")


def crystal(options: Options) -> None:
    """Find the variants, twins, habit planes and recoverable strain."""
    from martensia.physics.theta import Theta
    from martensia.workflows.crystal import crystal

    source = Theta.load(options.theta) if options.theta else options.alloy
    record = crystal(
        source if options.cell is None else _numbers(options.cell),
        blind=options.blind,
        basis=options.basis,
        track=options.track,
        report=options.report,
    ).to_dict()
    if options.format == "json":
        print(json.dumps(record, indent=2))
    else:
        print("\n\n".join(_paragraphs(record)))


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise MartensiaError(
            f"--cell needs numbers between commas, such as 3.015,2.889,4.120,4.622,96.8, "
            f"not {text!r}"
        ) from None


def _paragraphs(record: dict[str, Any]) -> Iterator[str]:
    from martensia.reports import crystal_tables as tables

    headlines = "; ".join(f"{meaning}: {value}" for value, meaning in tables.headlines(record))
    lines = [tables.cell_in_words(record), tables.stretches_in_words(record), headlines]
    yield "\n".join(map(printable, lines + record["notes"]))
    yield as_text(tables.variant_table(record), ".4f")
    if record["twin_systems"]:
        yield as_text(tables.twin_table(record), ".4f")
        yield "The cofactor conditions are λ2 = 1, CC2 = 0 and CC3 ≥ 0."
    if record["habit_planes"]:
        yield as_text(tables.habit_table(record), ".4f")
    yield as_text(tables.strain_table(record), ".2f")

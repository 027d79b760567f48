"""`martensia load`."""

import json
from pathlib import Path

from martensia.cli import options as shared
from martensia.cli.options import Commands, Options
from martensia.cli.output import as_text
from martensia.errors import MartensiaError


def add_commands(commands: Commands) -> None:
    parser = shared.command(commands, "load", load)
    parser.epilog = "Example: martensia load Ni50.3Ti29.7Hf20 --stress 100 300 --temperature 200C"
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("alloy", nargs="?", metavar="ALLOY")
    source.add_argument("--theta", type=Path, metavar="FILE.json", help="a θ of your own")
    parser.add_argument(
        "--stress", nargs="+", type=float, metavar="MPA", help="of each loop; below 0 compresses"
    )
    parser.add_argument(
        "--minor", nargs="*", type=float, metavar="SHARE", help="where minor loops turn, 0 to 1"
    )
    parser.add_argument(
        "--temperature", metavar="T", help="of the superelastic loops, as 450K or 177C"
    )
    parser.add_argument("--peak", type=float, metavar="MPA", help="their largest stress")
    parser.add_argument("--ensemble", type=int, metavar="N", help="90%% bands from N samples of θ")
    parser.add_argument("--grains", type=int, metavar="N", help="default 200")
    parser.add_argument("--seed", type=int, default=0, help="of the grains and the samples")
    parser.add_argument(
        "--calibrate", nargs="+", type=Path, default=[], metavar="FILE", help="loops: °C, %%, MPa"
    )
    parser.add_argument("--save-calibration", type=Path, metavar="FILE.json")
    parser.add_argument("--calibration", type=Path, metavar="FILE.json", help="use a saved one")
    shared.add_treatment(parser)
    shared.add_blind(parser)
    shared.add_basis(parser)
    shared.add_outputs(parser)
    shared.add_format(parser, "json")


def load(options: Options) -> None:
    """Actuation and superelastic loops of an alloy under stress."""
    from martensia.physics.theta import Theta
    from martensia.reports.load_tables import CAPTIONS, constants_table, shown_table
    from martensia.workflows.load import under_load

    names = (
        "minor peak ensemble grains seed calibrate calibration save_calibration "
        "blind basis track report"
    )
    response = under_load(
        Theta.load(options.theta) if options.theta else options.alloy,
        options.stress,
        temperature=None if options.temperature is None else _kelvin(options.temperature),
        treatment=shared.treatment(options),
        **{name: it for name in names.split() if (it := getattr(options, name)) is not None},
    )
    if options.format == "json":
        print(json.dumps(response.to_dict()))
        return
    for kind, table in response.tables.items():
        print(f"{CAPTIONS[kind]}\n{as_text(shown_table(table))}\n")
    print(as_text(constants_table(response.material.describe())))


def _kelvin(text: str) -> float:
    from martensia.sheets.numerals import read_number
    from martensia.sheets.units import KINDS, unit_key

    number, written, word, *_ = read_number(text)
    unit = KINDS["temperature"].get(unit_key(written or "K"))
    if word or unit is None:
        raise MartensiaError(f"a temperature is written as 450K or 177C, not {text!r}")
    return number * unit.scale + unit.offset

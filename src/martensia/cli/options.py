"""Options that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

Commands = Any  # argparse keeps the type of its subparsers private
Options = argparse.Namespace


def command(
    commands: Commands, name: str, run: Callable[[Options], int | None]
) -> argparse.ArgumentParser:
    """A subcommand that is described by its function's docstring."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    return parser


def add_blind(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--blind", action="store_true", help="use models that never saw the held-out system"
    )


def add_basis(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--basis", choices=["at", "wt"], help="at.%% or wt.%%, for amounts that do not say"
    )


def add_format(parser: argparse.ArgumentParser, *formats: str) -> None:
    parser.add_argument("--format", choices=["table", *formats], default="table")


def add_outputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-track", dest="track", action="store_false", help="skip MLflow")
    parser.add_argument("--no-report", dest="report", action="store_false", help="skip the page")


def add_overrides(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "overrides", nargs="*", metavar="KEY=VALUE", help="Hydra overrides, such as data=demo"
    )


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=_table_file, metavar="FILE", help="write the table as .csv, .xlsx or .json"
    )


def add_celsius(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--celsius", action="store_true", help="temperatures in °C, not K")


def add_sheet(parser: argparse.ArgumentParser) -> None:
    """`--unit` and `--sheet`, which give `options.units` and `options.sheet` for `read_sheet`."""
    parser.add_argument(
        "--unit",
        dest="units",
        action=_CollectUnits,
        default={},
        metavar="NAME=UNIT",
        help="for columns that state none, such as Ms=C or temperature=C",
    )
    parser.add_argument(
        "--sheet", metavar="NAME", help="of a workbook (default: first with alloys)"
    )


def add_treatment(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--anneal", metavar="550C:3h", help="the last anneal or ageing")
    parser.add_argument("--cold-work", type=float, metavar="PERCENT", help="before that anneal")


def treatment(options: Options) -> dict[str, float] | None:
    """What the options of `add_treatment` state, in %, K and h."""
    from martensia.sheets.treatment import read_treatment

    return read_treatment(options.anneal, options.cold_work)


def _table_file(text: str) -> Path:
    if Path(text).suffix.lower() not in (".csv", ".xlsx", ".json"):
        raise argparse.ArgumentTypeError(f"{text} must end in .csv, .xlsx or .json")
    return Path(text)


class _CollectUnits(argparse.Action):
    def __call__(self, parser: Any, options: Options, text: Any, flag: str | None = None) -> None:
        name, _, unit = text.rpartition("=")
        if not (name and unit):
            raise argparse.ArgumentError(self, f"needs NAME=UNIT, such as Ms=C, not {text!r}")
        options.units = options.units | {name.strip(): unit.strip()}

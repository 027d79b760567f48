"""Options that several commands share."""

import argparse
from collections.abc import Callable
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

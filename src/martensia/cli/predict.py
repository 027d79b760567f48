"""`martensia predict`."""

import json
import sys

from martensia.cli import options as shared
from martensia.cli.options import Commands, Options


def add_commands(commands: Commands) -> None:
    parser = shared.command(commands, "predict", predict)
    parser.add_argument("alloys", nargs="+", metavar="ALLOY")
    shared.add_blind(parser)
    shared.add_basis(parser)
    shared.add_format(parser, "csv", "json")


def predict(options: Options) -> int:
    """Predict transformation temperatures, lattice and moduli."""
    from martensia.workflows.prediction import predict

    table = predict(options.alloys, blind=options.blind, basis=options.basis)
    print(table.attrs["models"], file=sys.stderr)
    if options.format == "json":
        print(json.dumps([row.dropna().to_dict() for _, row in table.iterrows()], indent=2))
    elif options.format == "csv":
        table.to_csv(sys.stdout, index=False)
    else:
        print(table.T.to_string(header=False))
    return int(table.error.notna().any())

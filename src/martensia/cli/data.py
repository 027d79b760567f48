"""`martensia data`."""

from martensia.cli import options as shared
from martensia.cli.options import Commands, Options


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("data", help="Fetch, curate and split the data.")
    steps = parser.add_subparsers(required=True, metavar="STEP")
    for step in (fetch, curate, split):
        shared.add_overrides(shared.command(steps, step.__name__, step))


def fetch(options: Options) -> None:
    """Fetch the public files into data/raw, and check their checksums."""
    from martensia.cli.config import load_settings
    from martensia.workflows.data import fetch_sources

    fetch_sources(load_settings(*options.overrides))


def curate(options: Options) -> None:
    """Write the curated tables and their data card to data/curated."""
    from martensia.cli.config import load_settings
    from martensia.workflows.data import load_tables

    load_tables(load_settings(*options.overrides))


def split(options: Options) -> None:
    """Write the training and held-out rows to data/split."""
    from martensia.cli.config import load_settings
    from martensia.workflows.data import write_split

    write_split(load_settings(*options.overrides))

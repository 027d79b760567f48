"""The data card: what the curated tables hold, and what was left out of them."""

from pathlib import Path

import pandas as pd

from martensia.datasets.curation import Curated
from martensia.datasets.dataset import IMPORT, UNITS
from martensia.datasets.sources import pinned_sources
from martensia.files import write_text


def write_card(curated: Curated, folder: Path) -> None:
    changes = pd.concat(curated.changes, ignore_index=True)
    write_text(folder / "changes.csv", changes.to_csv(index=False, lineterminator="\n"))
    kept = pd.DataFrame(
        {
            "table": name,
            "source": source,
            "rows": len(part),
            "compositions": len(set(part.alloys)),
            "systems": len(set(part.systems)),
        }
        for name, table in curated.tables.items()
        for source in table.records["source"].unique()
        for part in [table.take(table.records["source"] == source)]
    )
    reasons = changes.groupby(["table", "action", "reason"]).size().rename("rows").reset_index()
    synthetic = any(table.synthetic for table in curated.tables.values())
    files = pd.DataFrame(pinned_sources()).T.rename_axis("file").reset_index()
    own = f"`{IMPORT}ID` marks your own measurements, which `martensia data list` describes."
    sections = [
        "# Data card" + " (synthetic)" * synthetic,
        "## Kept",
        "Each row of a table names its source, its line there and its reference.",
        kept.to_markdown(index=False),
        *[own] * bool(pd.concat([kept.source, changes.source]).str.startswith(IMPORT).any()),
        "## Dropped or mended",
        "`changes.csv` lists each of these rows with its reason.",
        reasons.to_markdown(index=False),
        "## Units",
        "`x_` columns are atomic fractions. "
        + ", ".join(f"{name}: {unit}" for name, unit in UNITS.items()),
        *([] if synthetic else ["## Public files", files.to_markdown(index=False)]),
    ]
    write_text(folder / "card.md", "\n\n".join(sections) + "\n")

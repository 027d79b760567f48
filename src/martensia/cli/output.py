"""The one way in which a command prints a table or writes it to a file."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from martensia.cli.options import Options
from martensia.files import replacing

if TYPE_CHECKING:
    import pandas as pd

_ROWS_PER_CHUNK = 5_000
_MOST_PRINTED_ROWS = 200


def emit(table: "pd.DataFrame", options: Options, *, text: str | None = None) -> None:
    """Follow `--format` and `--out`. `text` takes the place of the plain table on the terminal."""
    if out := getattr(options, "out", None):
        write_table(table, out)
        print(f"wrote {len(table):,} rows to {out}", file=sys.stderr)
    elif options.format == "table":
        print(as_text(table) if text is None else text)
    elif options.format == "json":
        sys.stdout.writelines(json_chunks(table))
    else:
        from martensia.sheets.writing import csv_chunks

        sys.stdout.writelines(chunk.decode() for chunk in csv_chunks(table))


def write_table(table: "pd.DataFrame", path: Path) -> None:
    """The ending of the name chooses CSV, xlsx or JSON."""
    from martensia.sheets.writing import write_csv, write_xlsx

    writers = {".csv": write_csv, ".xlsx": write_xlsx, ".json": _write_json}
    writers[path.suffix.lower()](table, path)


def as_text(table: "pd.DataFrame", number_format: str = ".5g") -> str:
    """Aligned columns for a terminal, cut after the first rows."""
    from tabulate import tabulate

    shown = table.iloc[:_MOST_PRINTED_ROWS].to_numpy(object)
    rows = [[_cell(value, number_format) for value in row] for row in shown]
    headers = [_cell(name, "") for name in table.columns]
    aligned = ["right" if kind.kind in "fiu" else "left" for kind in table.dtypes] if rows else None
    text = tabulate(rows, headers, disable_numparse=True, colalign=aligned)
    left = len(table) - len(rows)
    return text + f"\n… and {left:,} more rows: --out FILE.csv has them all" * (left > 0)


def json_chunks(table: "pd.DataFrame") -> Iterator[str]:
    """A list with one record on each line. A missing value is left out of its record."""
    yield "["
    for start in range(0, len(table), _ROWS_PER_CHUNK):
        chunk = table.iloc[start : start + _ROWS_PER_CHUNK]
        present = (chunk.notna() & ~chunk.isin([float("inf"), -float("inf")])).to_numpy()
        rows = zip(chunk.to_numpy(object).tolist(), present.tolist(), strict=True)
        lines = [_json_record(list(chunk.columns), values, kept) for values, kept in rows]
        yield "," * bool(start) + "\n" + ",\n".join(lines)
    yield "\n]\n"


def _json_record(names: Iterable[str], values: list[Any], kept: list[bool]) -> str:
    record = {name: value for name, value, keep in zip(names, values, kept, strict=True) if keep}
    return json.dumps(record, default=lambda it: it.tolist() if hasattr(it, "tolist") else str(it))


def _write_json(table: "pd.DataFrame", path: Path) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.writelines(json_chunks(table))


def _cell(value: Any, number_format: str) -> str:
    import pandas as pd

    if pd.isna(value) is True:
        return ""
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    text = format(value, number_format) if isinstance(value, float) else str(value)
    # Control characters in a user's text would act on the terminal.
    return "".join(character if character.isprintable() else " " for character in text)

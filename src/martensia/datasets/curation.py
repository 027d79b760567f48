"""From the sources' rows to three clean tables, with a reason for everything left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from martensia.alloys.descriptors import compact_statistics, jarvis_statistics
from martensia.alloys.elements import SYMBOLS
from martensia.alloys.sublattice import sublattice_descriptors
from martensia.alloys.treatment import ANNEAL, TREATMENT
from martensia.datasets import readers
from martensia.datasets.dataset import ORIGIN, STRETCHES, TEMPERATURES, Dataset
from martensia.physics.crystallography.cell import principal_stretches

TABLES = ("temperatures", "structure", "moduli")
CELL = ["a0", "a", "b", "c", "beta"]
CONDITIONS = ["stress", "cycle", *TREATMENT]
LARGEST_VOLUME_CHANGE = 0.1
LARGEST_LATENT_HEAT = 50
NON_METALS = "H He B C N O F Ne Si P S Cl Ar Ge As Se Br Kr Sb Te I Xe Po At Rn"
METALS = frozenset(SYMBOLS) - frozenset(NON_METALS.split())


@dataclass
class Curated:
    """The kept rows of each table, and one line for each row that was dropped or mended."""

    tables: dict[str, Dataset] = field(default_factory=dict)
    changes: list[pd.DataFrame] = field(default_factory=list)

    def drop(self, table: str, rows: pd.Series, reason: str) -> None:
        self.note(table, rows, "dropped", reason)
        self.tables[table] = self.tables[table].take(~np.asarray(rows))

    def blank(self, table: str, rows: pd.Series, columns: list[str], reason: str) -> None:
        self.note(table, rows, "mended", reason)
        self.tables[table].records.loc[rows, columns] = np.nan

    def note(self, table: str, rows: pd.Series, action: str, reason: str) -> None:
        chosen = self.tables[table].take(rows)
        self.changes.append(
            chosen.records[["source", "line"]].assign(
                alloy=chosen.alloys, table=table, action=action, reason=reason
            )
        )


def read_public(raw: Path) -> list[Dataset]:
    return [
        readers.read_catboost(raw),
        readers.read_phase_compatibility(raw),
        readers.read_xjtu(raw),
        readers.read_matbench(raw),
    ]


def curate(sources: Sequence[Dataset], imported: Dataset | None = None) -> Curated:
    """Sort the sources into tables by the columns they have, and clean each table.

    `imported` rows come last, so that a repeat of a public row is the one that goes.
    """
    curated = Curated()
    for table, measured, extra, clean in (
        (
            "temperatures",
            [*TEMPERATURES, "H", "latent_heat"],
            [*CONDITIONS, "actuation_strain"],
            _clean_temperatures,
        ),
        ("structure", [*CELL, "lambda2", "product"], readers.TABLE_STATISTICS, _clean_structure),
        ("moduli", ["K", "G"], [], _clean_moduli),
    ):
        parts = [part for part in sources if part.records.columns.isin(measured).any()]
        if imported and (own := _imported_part(curated, table, imported, measured)):
            parts.append(own)
        if not parts:
            continue
        rows = Dataset.concat(parts)
        records = rows.records.reindex(columns=[*ORIGIN, *measured, *extra])
        curated.tables[table] = Dataset(rows.fractions, records)
        curated.drop(table, records[measured].isna().all(axis=1), "nothing measured for this table")
        clean(curated, table)
    return curated


def with_derived(records: pd.DataFrame) -> pd.DataFrame:
    """Uncurated rows with what the tables derive: T0, H, the width, stretches and product."""
    rows = records.reindex(columns=[*records, "H", "product"])
    _derive_temperatures(rows)
    _derive_structure(rows)
    return rows


def volume_change(rows: pd.DataFrame) -> pd.Series:
    """From parent to martensite, as a share of the parent's volume."""
    return rows[STRETCHES].prod(axis=1, skipna=False) - 1


def _imported_part(curated: Curated, table: str, imported: Dataset, measured: list[str]) -> Dataset:
    """The user's rows for this table, without what would leave a gap in a model's inputs."""
    inert = imported.records.no_transformation & (table == "temperatures")
    concerned = imported.records.reindex(columns=measured).notna().any(axis=1) & ~inert
    curated.tables[table] = imported
    curated.note(table, inert, "dropped", "no transformation, so no temperature")
    curated.tables[table] = imported.take(concerned)
    if concerned.any():
        fractions = curated.tables[table].fractions
        describers = (compact_statistics, jarvis_statistics, sublattice_descriptors)
        gaps = np.isnan(np.hstack([describe(fractions) for describe in describers])).any(axis=1)
        curated.drop(table, gaps, "an element lacks tabulated properties")
    if table == "temperatures":
        partial = curated.tables[table].records[ANNEAL].count(axis=1) == 1
        curated.blank(table, partial, ANNEAL, "anneal removed: it needs a temperature and a time")
    return curated.tables.pop(table)


def _clean_temperatures(curated: Curated, table: str) -> None:
    def amount(symbol: str) -> pd.Series:
        return curated.tables[table].fractions.reindex(columns=[symbol], fill_value=0.0)[symbol]

    titanium_group = amount("Ti") + amount("Zr") + amount("Hf")
    curated.drop(table, titanium_group == 0, "no Ti, Zr or Hf: not a B2 parent of this family")

    data = curated.tables[table]
    same = data.records[[*TEMPERATURES, "H", "latent_heat", *CONDITIONS]].assign(alloy=data.alloys)
    curated.drop(table, same.duplicated(), "repeats an earlier row")

    data = curated.tables[table]
    same = data.records[[*TEMPERATURES, "stress"]].round(2).assign(alloy=data.alloys)
    first_source = data.records["source"].groupby([same[name] for name in same]).transform("first")
    copied = first_source.notna() & (first_source != data.records["source"])
    curated.drop(table, copied, "repeats a row of another source")

    rows = curated.tables[table].records
    curated.drop(table, (rows.Mf > rows.Ms) | (rows.As > rows.Af), "Mf above Ms, or As above Af")

    rows = curated.tables[table].records
    aged_nickel_rich = (amount("Ni") > 0.5) & (rows.anneal_temperature < 800)
    narrow = (rows.As + rows.Af - rows.Ms - rows.Mf) / 2 < 12
    r_phase = aged_nickel_rich & narrow & (rows.latent_heat <= 7)
    curated.drop(table, r_phase, "aged, Ni-rich, little heat and hysteresis: probably the R phase")

    rows = curated.tables[table].records
    too_much = rows.latent_heat > LARGEST_LATENT_HEAT
    curated.blank(table, too_much, ["latent_heat"], "latent heat above 50 J/g removed")
    curated.blank(table, rows.latent_heat == 0, ["latent_heat"], "latent heat of 0 removed")
    curated.blank(table, rows.Mf < 1, ["Mf"], "Mf of −273 °C removed: it marks a missing value")
    _derive_temperatures(rows)


def _derive_temperatures(rows: pd.DataFrame) -> None:
    rows["T0"] = rows[TEMPERATURES].mean(axis=1, skipna=False)
    rows["H"] = (rows.Af - rows.Ms).fillna(rows.H)
    rows["width"] = (rows.Ms - rows.Mf + rows.Af - rows.As) / 2


def _clean_structure(curated: Curated, table: str) -> None:
    rows = curated.tables[table].records
    axes = rows[["a", "b", "c"]].dropna()
    shuffled = (np.diff(axes) < 0).any(axis=1)
    curated.note(table, rows.index.isin(axes.index[shuffled]), "mended", "axes sorted to a < b < c")
    _derive_structure(rows)
    curated.blank(
        table,
        volume_change(rows).abs() > LARGEST_VOLUME_CHANGE,
        ["a", "b", "c", "beta", *STRETCHES],
        "cell removed: its volume differs from the parent's by over 10%",
    )


def _derive_structure(rows: pd.DataFrame) -> None:
    axes = rows[["a", "b", "c"]].dropna()
    rows.loc[axes.index, ["a", "b", "c"]] = np.sort(axes)
    cells = rows[CELL].dropna()
    rows[STRETCHES] = rows.reindex(columns=STRETCHES)
    rows.loc[cells.index, STRETCHES] = principal_stretches(*cells.to_numpy(float).T)
    by_angle = (rows.beta == 90).map({True: "B19", False: "B19'"}).where(rows.beta.notna())
    rows["product"] = rows["product"].astype(object).where(rows["product"].notna(), by_angle)


def _clean_moduli(curated: Curated, table: str) -> None:
    fractions = curated.tables[table].fractions
    curated.drop(
        table, fractions.drop(columns=METALS, errors="ignore").any(axis=1), "not all metal"
    )
    rows = curated.tables[table].records
    curated.drop(table, (rows.K <= 1) | (rows.G <= 1), "a modulus of 1 GPa or less")

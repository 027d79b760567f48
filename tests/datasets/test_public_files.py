"""Curation of the real files, against the files themselves."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from martensia import load_settings, load_tables
from martensia.datasets.sources import pinned_sources
from martensia.workspace import Workspace


@pytest.fixture(scope="module")
def root(mirror, tmp_path_factory):
    return tmp_path_factory.mktemp("public")


@pytest.fixture(scope="module")
def tables(mirror, root):
    return load_tables(load_settings(f"root='{root}'", f"data.mirror='{mirror}'"))


@pytest.fixture(scope="module")
def changes(tables, root):
    return pd.read_csv(Workspace(root).curated() / "changes.csv")


@pytest.mark.parametrize(
    ("table", "source", "first_line", "rows"),
    [
        ("temperatures", "catboost-smas", 2, 4900),
        ("temperatures", "phase-compatibility", 2, 186),
        ("temperatures", "dsc-xjtu", 3, 295),
        ("structure", "phase-compatibility", 2, 186),
        ("moduli", "matbench-moduli", 2, 10987),
    ],
)
def test_every_row_is_kept_or_dropped_with_a_reason(
    tables, changes, table, source, first_line, rows
):
    kept = tables.table(table).records.query("source == @source")
    dropped = changes.query("table == @table and source == @source and action == 'dropped'")
    assert sorted([*kept.line, *dropped.line]) == list(range(first_line, first_line + rows))
    assert kept.reference.notna().all() and dropped.reason.notna().all()


def test_temperatures_are_those_of_the_named_line_in_kelvin(tables, mirror):
    kept = tables.table("temperatures").records.set_index(["source", "line"])
    catboost = pd.read_csv(mirror / "catboost-smas/raw_data.csv", low_memory=False)
    dsc = pd.read_excel(mirror / "dsc-xjtu/DSC-DATA-0613.xlsx")
    for source, celsius in (("catboost-smas", catboost.SME_Ms), ("dsc-xjtu", dsc.Ms)):
        kelvin = kept.loc[source].Ms
        np.testing.assert_allclose(
            kelvin - 273.15, celsius[kelvin.index - 2].astype(float), atol=1e-6
        )
    stress = kept.loc["catboost-smas"].stress
    np.testing.assert_allclose(stress, catboost["SME_Test_Applied_Stress(MPa)"][stress.index - 2])


def test_placeholders_and_implausible_values_are_gone(tables, changes):
    table = tables.table("temperatures")
    rows = table.records
    assert "In" not in table.fractions
    assert rows.anneal_temperature.dropna().between(370, 1500).all()
    assert rows.anneal_time.min() > 0 and rows.Mf.min() > 50
    assert rows.latent_heat.min() > 0
    assert changes.reason.str.contains("above 50 J/g").sum() == 4
    assert set(changes[changes.reason.str.contains("R phase")].source) == {"dsc-xjtu"}
    assert tables.table("moduli").records[["K", "G"]].min(axis=None) > 1


def test_cells_are_mended_and_give_the_sources_own_stretches(tables, changes, mirror):
    rows = tables.table("structure").records
    source = pd.read_csv(mirror / "phase-compatibility/data.csv")
    assert changes.reason.str.contains("axes sorted").sum() == 17
    assert np.isnan(rows.lambda1[source["a (A)"] == 2.511].item())
    assert rows["product"].value_counts().to_dict() == {"B19'": 115, "B19": 71}
    with_cell = rows.lambda1.notna()
    for name in ("lambda1", "lambda3"):
        own = source[f"{name}_calculated"]
        np.testing.assert_allclose(rows[name][with_cell], own[with_cell], atol=1e-3)


def test_no_blind_table_holds_the_system(tables):
    assert "Hf-Ni-Ti-Zr" in tables.held_out("temperatures").systems
    for name, table in tables.whole.items():
        assert "Hf-Ni-Ti" not in tables.blind(name).systems
        assert len(tables.blind(name)) + len(tables.held_out(name)) == len(table)


def test_data_dvc_records_the_pinned_files(mirror):
    def md5(content):
        return hashlib.md5(content).hexdigest()

    listing = [
        {"md5": md5((mirror / name).read_bytes()), "relpath": name}
        for name in sorted(pinned_sources())
    ]
    (recorded,) = yaml.safe_load((Path(__file__).parents[2] / "data.dvc").read_text())["outs"]
    assert recorded["md5"] == md5(json.dumps(listing).encode()) + ".dir"

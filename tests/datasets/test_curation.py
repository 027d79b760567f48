"""Each rule on invented rows."""

import numpy as np
import pandas as pd
import pytest

from martensia.alloys.fractions import to_frame
from martensia.datasets.curation import curate
from martensia.datasets.dataset import Dataset
from martensia.datasets.holdout import Holdout
from martensia.datasets.views import View
from martensia.errors import MartensiaError

SOUND = {
    **{"alloy": {"Ni": 50, "Ti": 50}, "source": "one", "reference": "invented"},
    **{"Ms": 330.0, "Mf": 310.0, "As": 350.0, "Af": 380.0, "stress": 0.0, "latent_heat": 25.0},
    **{"anneal_temperature": 1273.0, "K": 140.0, "G": 40.0},
    **{"a0": 3.0, "a": 2.85, "b": 3.0 * 2**0.5, "c": 3.15 * 2**0.5, "beta": 90.0},
}
NARROW = {"As": 315.0, "Af": 335.0, "latent_heat": 5.0}
NICKEL_RICH = {"alloy": {"Ni": 51, "Ti": 49}}


def curated(*differences):
    records = pd.DataFrame([SOUND | each for each in differences])
    records["line"] = range(len(records))
    return curate([Dataset(to_frame(records.pop("alloy")), records)])


def changes(result, table):
    return pd.concat(result.changes).query("table == @table")


def test_derived_quantities():
    tables = curated({}, {"beta": 97.0}).tables
    row = tables["temperatures"].records.iloc[0]
    assert (row.T0, row.H, row.width) == (342.5, 50, 25)
    cells = tables["structure"].records
    assert list(cells.loc[0, ["lambda1", "lambda2", "lambda3"]]) == pytest.approx([0.95, 1, 1.05])
    assert list(cells["product"]) == ["B19", "B19'"]


@pytest.mark.parametrize(
    ("table", "defect", "reason"),
    [
        ("temperatures", {}, "repeats an earlier row"),
        ("temperatures", {"source": "two", "latent_heat": np.nan}, "another source"),
        ("temperatures", {"alloy": {"Ni": 45, "Co": 5, "Mn": 37, "In": 13}}, "not a B2 parent"),
        ("temperatures", {"Mf": 331.0}, "Mf above Ms"),
        ("temperatures", {"As": 381.0}, "As above Af"),
        ("temperatures", NARROW | NICKEL_RICH | {"anneal_temperature": 723.0}, "R phase"),
        ("moduli", {"alloy": {"Ti": 1, "O": 2}}, "not all metal"),
        ("moduli", {"G": 1.0}, "1 GPa or less"),
        ("moduli", {"K": np.nan, "G": np.nan}, "nothing measured"),
    ],
)
def test_a_defective_row_is_dropped_with_its_reason(table, defect, reason):
    result = curated({}, defect)
    assert list(result.tables[table].records.line) == [0]
    (change,) = changes(result, table).itertuples()
    assert (change.line, change.action) == (1, "dropped")
    assert reason in change.reason


@pytest.mark.parametrize(
    "difference", [{"stress": 100.0}, {"anneal_temperature": 823.0}, NARROW, NARROW | NICKEL_RICH]
)
def test_a_sound_row_that_resembles_a_defect_is_kept(difference):
    assert len(curated({}, difference).tables["temperatures"]) == 2


@pytest.mark.parametrize(
    ("table", "defect", "removed", "kept"),
    [
        ("temperatures", {"latent_heat": 60.0}, "latent_heat", "T0"),
        ("temperatures", {"latent_heat": 0.0}, "latent_heat", "T0"),
        ("temperatures", {"Mf": 0.15}, "T0", "H"),
        ("structure", {"a": 2.4}, "lambda1", "a0"),
    ],
)
def test_an_implausible_value_goes_and_its_row_stays(table, defect, removed, kept):
    result = curated(defect)
    row = result.tables[table].records.iloc[0]
    assert np.isnan(row[removed]) and np.isfinite(row[kept])
    assert list(changes(result, table).action) == ["mended"]


def test_axes_are_sorted():
    result = curated({}, {"b": SOUND["c"], "c": SOUND["b"]})
    first, second = result.tables["structure"].records[["a", "b", "c"]].to_numpy().tolist()
    assert first == second
    assert list(changes(result, "structure").line) == [1]


def test_a_composition_has_the_median_of_its_rows_at_zero_stress():
    table = curated(
        {"Af": 380.0}, {"Af": 390.0}, {"Af": 450.0}, {"Af": 500.0, "stress": 200.0}, NICKEL_RICH
    ).tables["temperatures"]
    rows = View(table="temperatures", quantity="H", rows="compositions").of(table)
    assert dict(zip(rows.alloys, rows.records.H, strict=True)) == {"Ni50Ti50": 60, "Ni51Ti49": 50}


def test_a_table_survives_its_file_and_any_cell_changes_its_digest(tmp_path):
    table = curated({"alloy": {"K": 1, "Ti": 1}}, {}).tables["moduli"]
    table.save(tmp_path / "table.csv")
    loaded = Dataset.load(tmp_path / "table.csv")
    assert loaded.digest == table.digest
    assert (loaded.fractions.K[0], loaded.records.K[0]) == (0.5, 140)
    assert table.assign(G=[40, 40.00001]).digest != table.digest


@pytest.mark.parametrize(
    ("alloy", "held_out"),
    [
        ({"Ni": 50.3, "Ti": 29.7, "Hf": 20}, True),
        ({"Ni": 50.4, "Ti": 29.9, "Hf": 19.3, "Zr": 0.4}, True),
        ({"Ni": 50, "Ti": 30, "Hf": 19, "Zr": 1}, True),
        ({"Ni": 50, "Ti": 30, "Hf": 18.8, "Zr": 0.6, "Cu": 0.6}, False),
        ({"Ni": 50, "Ti": 50}, False),
    ],
)
def test_the_holdout_takes_near_neighbours_of_its_system(alloy, held_out):
    for spelling in ("Ni-Ti-Hf", "hf-ni-ti"):
        assert list(Holdout(system=spelling).covers(to_frame([alloy]))) == [held_out]


@pytest.mark.parametrize("margin", [-1, 100, np.nan])
def test_an_impossible_margin_is_refused(margin):
    with pytest.raises(MartensiaError, match="margin"):
        Holdout(system="Ni-Ti-Hf", margin=margin)

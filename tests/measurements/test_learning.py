"""How the user's rows reach the tables and the models."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from martensia import load_tables, predict, remove_measurements, train
from martensia.datasets.dataset import TEMPERATURES
from martensia.surrogates.recipe import Recipe
from martensia.tracking.runs import Tracker
from martensia.workflows.crossval import refit
from martensia.workflows.own_alloys import own_errors

# Niobium is new to the demo set, and its effect here is one that no model could guess.
NIOBIUM = {f"Ni50Ti{50 - amount}Nb{amount}": 330 + 25 * amount for amount in range(4, 10)}
RIDGE = Recipe(family="ridge", descriptors="sublattice")
HELD_OUT = {"Ni50Ti10Hf40": 900, "Ni50Ti12Hf38": 880}


@pytest.fixture
def settings(workspace, demo_settings):
    return lambda *overrides: demo_settings(workspace, "data=public", *overrides)


def digests(settings):
    return {name: table.digest for name, table in load_tables(settings).whole.items()}


def test_rows_enter_the_tables_and_leave_no_trace(add, workspace, settings, synthetic_sheet):
    public, before = settings(), digests(settings())
    inert = pd.DataFrame({"alloy": ["Ni52Ti48"], "Ms (K)": ["no transformation"]})
    added = add(pd.concat([synthetic_sheet(NIOBIUM), inert]))
    table = load_tables(public).table("temperatures")
    assert set(table.take(table.imported).records.Ms) == set(NIOBIUM.values())
    card = (workspace.curated() / "card.md").read_text("utf-8")
    assert added.id in card and "no transformation" in card
    assert digests(settings("data=demo")) == before
    remove_measurements(added.id, workspace=workspace)
    assert digests(public) == before


def test_held_out_rows_teach_only_the_champion(add, workspace, settings, synthetic_sheet):
    quick = settings("target=T0")
    quick = replace(quick, target=replace(quick.target, recipes={"default": RIDGE, "paper": RIDGE}))
    before = train(quick, search=False)
    added = add(synthetic_sheet(HELD_OUT))
    after = train(quick, search=False)
    assert before.own is None and len(after.own.rows) == 2
    assert (after.verdict, after.scores) == (before.verdict, before.scores)
    for alias, same in (("blind", True), ("champion", False)):
        files = {outcome.versions[alias].tags["file_digest"] for outcome in (before, after)}
        assert (len(files) == 1) == same
        assert (added.id in after.versions[alias].tags.get("imports", "")) != same
    logged = Tracker(workspace).client.get_run(after.versions["blind"].run_id).data.metrics
    assert logged["own_mae_with"] == after.own.metrics["own_mae_with"]


def test_a_held_out_value_in_a_mixed_sheet_leaves_the_blind_rows_as_they_are(
    add, workspace, settings
):
    add(pd.DataFrame({"alloy": ["Ni50Ti45Zr5"], "a0 (Å)": [3.04]}))
    found = set()
    for held_out in (3.10, 3.11, 3.12, 3.13, 3.14):
        sheet = {"alloy": ["Ni50Ti40Zr10", "Ni50Ti30Hf20"], "a0 (Å)": [3.06, held_out]}
        added = add(pd.DataFrame(sheet))
        tables = load_tables(settings())
        found.add((tables.blind("structure").digest, tables.table("structure").digest))
        remove_measurements(added.id, workspace=workspace)
    assert [len(set(each)) for each in zip(*found, strict=True)] == [1, 5]


def test_predictions_quote_an_import_only_while_it_is_stored(
    add, workspace, settings, synthetic_sheet
):
    def nearest():
        return predict("Ni50Ti46Nb4", workspace=workspace).nearest_reference.item()

    load_tables(settings())
    added = add(synthetic_sheet(NIOBIUM))
    assert "own sheet" in nearest()
    remove_measurements(added.id, workspace=workspace)
    assert "own sheet" not in nearest()


def test_own_errors_fall_without_a_row_predicting_itself(add, settings, synthetic_sheet):
    chosen = settings("target=T0")
    trees = Recipe(family="extra_trees", descriptors="fractions", params={"n_estimators": 10})

    def errors():
        return own_errors(load_tables(chosen).table("temperatures"), [trees], chosen)

    add(synthetic_sheet(NIOBIUM))
    first = errors()
    assert str(first).endswith("improved")
    add(synthetic_sheet({"Ni50Ti46Nb4": 900}))
    first, second = (each.rows.set_index("alloy") for each in (first, errors()))
    assert second.measured["Ni50Ti46Nb4"] > first.measured["Ni50Ti46Nb4"]
    assert second["with"]["Ni50Ti46Nb4"] == first["with"]["Ni50Ti46Nb4"]


def test_sparse_rows_and_new_elements_leave_no_gap_in_a_models_inputs(add, settings):
    loop = dict(zip(TEMPERATURES, [330, 310, 350, 370], strict=True))
    cell = {"a0": 3.015, "a": 2.89, "b": 4.12, "c": 4.62, "beta": 97}
    rows = {
        "Ni49Ti49Re2": {"Ms": 300},
        "Ni49Ti49Ir2": {"a0": 3.03},
        "Ni49Ti49Am2": loop | cell,
        "Ni49Ti49Si2": loop | cell | {"anneal_temperature": 800},
        "Ni49Ti49W2": {"beta": 98, "latent_heat": 20},
    }
    sheet = pd.DataFrame.from_dict(rows, "index").rename_axis("alloy").reset_index()
    assert add(sheet, units={"temperature": "K", "length": "A", "heat": "J/g"}).problems.empty
    tables = load_tables(base := settings())
    assert [tables.table(name).imported.sum() for name in tables.whole] == [3, 3, 0]
    for name in ("T0", "T0_treated", "latent_heat", "a0", "lambda2", "beta"):
        target = settings(f"target={name}").target
        data = target.data.of(tables.table(target.data.table))
        asked = data.take(target.data.scored(data))
        recipes = [replace(target.recipe("default"), family="ridge", params={})]
        assert np.isfinite(refit(recipes, target, data, asked, base.families)).all(), name

"""Taking promotions back, and choosing versions by hand."""

from dataclasses import replace

import pytest

from martensia import load_models
from martensia.cli.main import main
from martensia.errors import MartensiaError
from martensia.surrogates.fitting import constant
from martensia.surrogates.model import Model
from martensia.tracking.registry import Registry
from martensia.tracking.runs import Tracker
from martensia.validation.gate import judge
from martensia.workflows.catalogue import list_models, promote, rollback
from martensia.workflows.models import SHIPPED
from martensia.workspace import Workspace


@pytest.fixture
def training(workspace):
    """What training does to the registry. The same `name` finds its earlier run."""
    tracker, template = Tracker(workspace), Model.load(SHIPPED / "champion" / "T0.npz")
    registry, template = Registry(tracker), replace(template, members=(constant(300.0),))

    def train(name, mae=10.0, data=None, **fields):
        with tracker.run("surrogates", "T0", key=name) as run:
            run.log(metrics={"mae": mae})
            for alias, digest in (data or {"champion": "all"}).items():
                about = {"scores": {"mae": mae}, "blind": alias == "blind", "data_digest": digest}
                model = replace(template, **about, **fields)
                lineage = {"verdict_run": "v", "data_run": "d"}
                registry.promote(registry.register(model, run, lineage, ""))

    return train


def served(workspace, blind=False):
    return load_models(workspace, blind=blind).served["T0"].pin.get("version", "shipped")


def test_rollbacks_retrace_every_promotion_down_to_the_shipped_model(training, workspace):
    training("first", mae=10)
    training("second", mae=9)
    promote("T0", 1, workspace=workspace)
    trail = [served(workspace)]
    for _ in range(3):
        rollback("T0", workspace=workspace)
        trail.append(served(workspace))
    assert trail == [1, 2, 1, "shipped"]
    with pytest.raises(MartensiaError, match="no promotion to take back"):
        rollback("T0", workspace=workspace)


def test_a_rollback_survives_earlier_runs_and_yields_to_a_new_one(training, workspace):
    training("search", mae=9)
    training("default", mae=10)
    rollback("T0", workspace=workspace)
    training("search", mae=9)
    training("default", mae=10)
    assert served(workspace) == "shipped"
    training("another seed", mae=9.5)
    assert served(workspace) == 3


def test_a_chosen_version_survives_the_run_of_a_better_one(training, workspace):
    training("first", mae=10)
    training("second", mae=9)
    promote("T0", 1, workspace=workspace)
    training("second", mae=9)
    assert served(workspace) == 1


def test_a_rollback_moves_only_the_aliases_that_the_last_training_moved(training, workspace):
    training("public", data={"blind": "some", "champion": "all"})
    training("held-out rows added", data={"blind": "some", "champion": "more"})
    assert list(rollback("T0", workspace=workspace).alias) == ["champion"]
    assert (served(workspace, blind=True), served(workspace)) == (1, 2)
    assert list(rollback("T0", workspace=workspace).now) == ["shipped", "shipped"]


def test_a_rejected_version_cannot_be_promoted(training, workspace):
    training("poor", is_median=True, verdict=judge({"r2": {"at_least": 0.2}}, {"r2": 0.1}))
    with pytest.raises(MartensiaError, match="cannot be promoted: it was rejected"):
        promote("T0-median", 1, workspace=workspace)
    with pytest.raises(MartensiaError, match=r"no version of .* was trained here"):
        promote("T0' or name != '", 1, workspace=workspace)


def test_the_list_says_which_model_answers_and_what_it_displaced(
    training, workspace, monkeypatch, capsys
):
    for name, mae in {"first": 10, "second": 9, "third": 8}.items():
        training(name, mae=mae)
    monkeypatch.chdir(workspace.root)
    main(["models", "rollback", "T0", "--champion"])
    assert "version 2" in capsys.readouterr().out
    models = list_models("T0").query("alias == 'champion'")
    assert list(models.status) == ["set aside", "in use", "set aside", "in reserve"]
    assert list(models.score[:3]) == [8, 9, 10]
    assert models.displaced.iloc[1] == 1


def test_listing_shipped_models_creates_no_store(tmp_path):
    models = list_models(workspace=Workspace(tmp_path))
    assert set(zip(models.origin, models.status, strict=True)) == {("shipped", "in use")}
    assert not list(tmp_path.iterdir())

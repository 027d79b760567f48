"""Which version an alias points to, and which model then answers."""

from dataclasses import replace

import mlflow
import pytest

from martensia import load_models
from martensia.alloys.fractions import to_frame
from martensia.errors import MartensiaError
from martensia.surrogates.fitting import constant
from martensia.surrogates.model import Model
from martensia.surrogates.surrogate import Alloys
from martensia.tracking.registry import Registry
from martensia.tracking.runs import Tracker
from martensia.tracking.store import tracking_uri
from martensia.validation.gate import judge
from martensia.workflows.models import SHIPPED
from martensia.workspace import Workspace

REJECTED = judge({"r2": {"at_least": 0.2}}, {"r2": 0.1})
PALLADIUM = {"system": "Ni-Ti-Pd", "margin": 1.0}


@pytest.fixture
def offer(workspace):
    """Register and try to promote a model that predicts `value`."""
    tracker, template = Tracker(workspace), Model.load(SHIPPED / "champion" / "T0.npz")

    def offered(value, mae=10.0, **fields):
        model = replace(template, members=(constant(value),), scores={"mae": mae}, **fields)
        registry = Registry(tracker)
        with tracker.run("surrogates", "T0") as run:
            version = registry.register(model, run, {"verdict_run": "v", "data_run": "d"}, "")
        return registry.promote(version)

    return offered


def served_value(workspace, **options):
    alloys = Alloys(to_frame([{"Ni": 50, "Ti": 50}]))
    return load_models(workspace, **options)["T0"].predict(alloys).item()


def test_only_a_better_model_displaces_another_on_the_same_data(offer, workspace):
    offer(301, mae=10)
    assert served_value(workspace) == 301
    assert "stays" in offer(302, mae=11)
    assert "stays" in offer(303, mae=10)
    assert "other folds" in offer(304, mae=1, benchmark="easier folds")
    assert served_value(workspace) == 301
    offer(305, mae=9)
    assert served_value(workspace) == 305
    offer(306, mae=20, data_digest="new data")
    assert served_value(workspace) == 306


def test_a_rejected_model_cannot_enter_the_registry(offer, workspace):
    with pytest.raises(MartensiaError, match="rejected"):
        offer(301, verdict=REJECTED)
    assert Registry(Tracker(workspace)).versions() == []


def test_a_median_answers_only_where_nothing_was_accepted_and_says_so(offer, workspace):
    for target in ("T0", "novel"):
        offer(301, target=target, verdict=REJECTED, is_median=True)
    models = load_models(workspace)
    assert str(models.served["T0"]) == "shipped"
    assert "novel (training median, no accepted model" in models.describe()


def test_a_synthetic_model_is_never_served_for_a_real_one(offer, workspace):
    offer(301)
    offer(302, mae=0.1, synthetic=True)
    assert served_value(workspace) == 301
    assert "synthetic" in load_models(workspace, synthetic=True).describe()


def test_blind_never_reaches_a_champion(offer, workspace):
    offer(301)
    blind = load_models(workspace, blind=True).served["T0"]
    assert blind.model.blind and str(blind) == "shipped"
    offer(302, blind=True, holdout={"system": "Hf-Ni-Ti", "margin": 1})
    assert (served_value(workspace), served_value(workspace, blind=True)) == (301, 302)


def test_blind_never_mixes_holdouts(offer, workspace):
    offer(301, blind=True, holdout=PALLADIUM)
    with pytest.raises(MartensiaError, match="no model that is blind to Ni-Ti-Pd"):
        load_models(workspace, blind=True)
    hafnium = load_models(workspace, blind=True, holdout={"system": "Ni-Ti-Hf", "margin": 1.0})
    assert str(hafnium.served["T0"]) == "shipped"


def test_a_new_holdout_gets_its_blind_model_even_on_the_same_rows(offer, workspace):
    offer(301, blind=True, synthetic=True)
    offer(302, blind=True, synthetic=True, holdout=PALLADIUM)
    models = load_models(workspace, blind=True, synthetic=True, holdout=PALLADIUM)
    assert models["T0"].holdout == PALLADIUM


def test_mlflow_loads_a_model_by_its_alias(offer, workspace, monkeypatch):
    offer(301)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking_uri(workspace))
    model = mlflow.pyfunc.load_model("models:/T0@champion")
    assert list(model.predict(["NiTi", "Ni50Ti30Hf20"])) == [301, 301]


def test_a_damaged_copy_is_fetched_again_and_a_damaged_artifact_is_named(offer, workspace):
    offer(301)
    copy = workspace.model_copy(load_models(workspace).served["T0"].pin["file_digest"])
    copy.write_bytes(b"damaged")
    assert served_value(workspace) == 301
    for path in (copy, *workspace.artifacts.rglob("*.npz")):
        path.write_bytes(b"damaged")
    with pytest.raises(MartensiaError, match="T0 version 1 is damaged"):
        load_models(workspace)


def test_a_renamed_project_keeps_its_models_and_artifacts(offer, workspace):
    offer(301)
    moved = Workspace(workspace.root.rename(workspace.root.with_name("renamed 100% é")))
    assert served_value(moved) == 301
    tracker = Tracker(moved)
    with tracker.run("pages", "page") as run:
        run.log_text("note.txt", "written after the move")
    assert len(list(moved.artifacts.rglob("note.txt"))) == 1
    assert list(moved.root.parent.iterdir()) == [moved.root]

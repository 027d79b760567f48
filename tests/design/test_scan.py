"""These use the shipped models."""

import html

import pandas as pd
import pytest

import martensia
from martensia.alloys.fractions import to_frame
from martensia.cli.main import main
from martensia.datasets.dataset import Dataset
from martensia.reports.scan import line_figure
from martensia.tracking.runs import Tracker


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_line_agrees_with_predict_and_keeps_both_ends():
    found = martensia.scan("ni=50.3 Zr=0:25:10 Ti=bal", "af,H", celsius=True, report=False)
    alloys = ["Ni50.3Ti49.7", "Ni50.3Ti39.7Zr10", "Ni50.3Ti29.7Zr20", "Ni50.3Zr25Ti24.7"]
    assert found.points.alloy.tolist() == alloys and found.measured is None
    expected = martensia.predict(alloys)
    assert found.points.Af_hi.tolist() == pytest.approx((expected.Af_hi - 273.15).tolist())
    assert found.points.H.tolist() == pytest.approx(expected.H.tolist())


def test_a_treatment_reaches_every_point():
    aged = {"anneal_temperature": 823.0, "anneal_time": 3.0}
    typical, treated = (
        martensia.scan("Ni=50.8 Zr=10:20:10 Ti=bal", treatment=it, report=False).points.Ms
        for it in (None, aged)
    )
    assert (typical != treated).all()


def test_a_map_leaves_out_impossible_alloys_and_is_logged(workspace):
    found = martensia.scan("Ni=50 Hf=0:50:25 Zr=0:50:25 Ti=bal", "Af,product", workspace=workspace)
    amounts = found.points[["Hf at.%", "Zr at.%"]].to_numpy().tolist()
    assert amounts == [[0, 0], [0, 25], [0, 50], [25, 0], [25, 25], [50, 0]]
    assert found.points.in_domain[0] and not found.points.in_domain[2]
    assert "outside the models" in found.page.read_text("utf-8")
    assert Tracker(workspace).count("pages") == 1


def test_simulated_temperatures_lie_near_the_limits_of_stability():
    settings = martensia.CycleSettings(grid=16)
    asked = {"simulate": True, "settings": settings, "celsius": True, "report": False}
    points = martensia.scan("Ni=50 Zr=15:15.1:1 Ti=bal", "T0,H", **asked).points
    assert points.simulated_Ms.tolist() == pytest.approx((points.T0 - points.H / 2).tolist(), abs=9)
    assert (points.simulated_Af > points.T0).all()


@pytest.mark.parametrize("blind", [False, True])
def test_measured_points_are_unloaded_medians_near_the_line(tmp_path, blind):
    rows = [
        ({"Ni": 50, "Ti": 50}, 0, 300),
        ({"Ni": 50, "Ti": 50}, 0, 320),
        ({"Ni": 50, "Ti": 50}, 200, 1),
        ({"Ni": 50.4, "Ti": 29.6, "Hf": 20}, 0, 400),
        ({"Ni": 51, "Ti": 39, "Hf": 10}, 0, 2),
        ({"Ni": 50, "Ti": 38, "Hf": 10, "Zr": 2}, 0, 3),
        ({"Ni": 50, "Ti": 20, "Hf": 30}, 0, 4),
    ]
    compositions, stress, start = zip(*rows, strict=True)
    cited = {"source": "test", "line": 0, "reference": "<b>mine</b>"}
    records = pd.DataFrame({"stress": stress, "Ms": start} | cited)
    Dataset(to_frame(compositions), records).save(tmp_path / "data/curated/temperatures.csv")
    found = martensia.scan("Ni=50 Hf=0:25:5 Ti=bal", "Ms", blind=blind, track=False)
    assert sorted(found.measured.Ms) == ([310] if blind else [310, 400])
    page = found.page.read_text("utf-8")
    assert "<b>mine" not in page and html.escape("<b>mine") in page


def test_the_shading_covers_each_run_of_points_outside_the_domain():
    inside = [False, True, True, False, False]
    points = pd.DataFrame({"Hf at.%": [0, 2, 4, 6, 8], "in_domain": inside, "alloy": "", "H": 1})
    shapes = line_figure(points, None, "Hf", "H", title="").layout.shapes
    assert [(shape.x0, shape.x1) for shape in shapes] == [(0, 1), (5, 8)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("Ni=50 Hf=0:25", "as the balance"),
        ("Ni=50 Ti=bal", "one or two elements"),
        ("Ni=bal Hf=0:25 Ti=bal", "both be the balance"),
        ("Ni=50 Hf=25:0 Ti=bal", "must run upwards"),
        ("Ni=50,3 Hf=0:25 Ti=bal", "needs at.%"),
        ("Ni=50 Hf=0:25:0 Ti=bal", "a step of at least"),
        ("Ni=90 Hf=20:25 Ti=bal", "over 100"),
        ("Ni=50 Ni=0:5 Ti=bal", "given twice"),
        ("Ni50Ti50", "not an amount like"),
        ("Ni=50 Hf=0:25:0.01 Zr=0:25:0.01 Ti=bal", "at most 20000 points"),
        ("Ni=50 Hf=0:25:0.01 Ti=bal --simulate", "at most 500 points"),
        ("Ni=50 Hf=0:25 Ti=bal --show colour", "unknown property"),
    ],
)
def test_bad_input_gets_its_cause(arguments, cause):
    with pytest.raises(SystemExit, match=cause):
        main(["scan", *arguments.split()])


def test_a_page_that_cannot_be_written_does_not_cost_the_result(tmp_path, capsys):
    (tmp_path / "results").write_text("a file where the folder should be")
    found = martensia.scan("Ni=50 Hf=0:20:10 Ti=bal", "Ms", track=False)
    assert (len(found.points), found.page) == (3, None)
    assert "no page was written" in capsys.readouterr().err

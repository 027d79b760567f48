"""These use the shipped models, with no data."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import martensia
from martensia.cli.main import main
from martensia.tracking.runs import Tracker
from martensia.workflows.design.specification import Specification

KNOWN = dict.fromkeys(["Ms", "Af", "H", "lambda2", "latent_heat"], ()) | {
    "product": ("B19", "B19'")
}
INFINITY = float("inf")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("typed", "ends"),
    [
        ("Af=150:200C", (423.15, 473.15)),
        ("af = 150 °C : 200 ℃", (423.15, 473.15)),
        ("Af=150:200K", (150, 200)),
        ("Af>150C,Af<=500K", (423.15, 500)),
        ("Ms=−50:0C", (223.15, 273.15)),
        ("H<30C", (-INFINITY, 30)),
        ("hysteresis=0:30", (-INFINITY, 30)),
        ("λ2=0.99:", (0.99, INFINITY)),
    ],
)
def test_windows_are_read_in_kelvin(typed, ends):
    window = Specification.parse(KNOWN, typed).windows[0]
    assert (window.low, window.high) == pytest.approx(ends)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "say what you want"),
        ("--want Af=150:200", "needs a unit"),
        ("--near Af=150", "needs a unit"),
        ("--want Af=150C:500K", "mixes °C and K"),
        ("--want Af=300:400F", "in C or K"),
        ("--want Af=200:150C", "is empty"),
        ("--want Af=150C", "not a window"),
        ("--want Af=150,5:200C", "needs numbers"),
        ("--want latent_heat>900J/mol", "in J/g"),
        ("--want Af>200C,Af<100C", "no alloy can have both"),
        ("--want product=R", "product is B19 or B19'"),
        ("--minimise product", "is a class"),
        ("--minimise cost", "unknown property"),
        ("--minimise H --maximise H", "only one objective"),
        ("--minimise H --without Xx", "not an element"),
        ("Pd=5:10 --minimise H --without pd", "both asked for and left out"),
        ("Ni=50 Ti=40:50 --minimise H", "as the balance"),
        ("Ni=20 --minimise H --max-elements 2", "no alloy of at most 2"),
        ("Ag=5:10 Ti=bal --minimise H", "Ag never seen"),
        ("--minimise H --count 0", "list 1 to 100"),
    ],
)
def test_bad_input_gets_its_cause(arguments, cause):
    with pytest.raises(SystemExit, match=cause):
        main(["design", *arguments.split()])


def test_the_list_meets_the_specification_and_agrees_with_predict():
    asked = {"minimise": "H", "without": "Pd,Pt", "max_elements": 3, "report": False}
    found = martensia.design("Af=150:200C", **asked)
    best = found.candidates
    assert found.met and len(best) == 10 and len(found.experiments) == 5
    assert best.Af.between(423.15, 473.15).all() and best.front.is_monotonic_increasing
    assert best.probability.min() >= best.probability.max() / 2
    assert best.H[0] < best.H.median()
    assert not best.alloy.str.contains("Pd|Pt").any()
    present = best.filter(like=" at.%") > 0
    assert present.sum(axis=1).max() == 3 and len(present.drop_duplicates()) >= 3
    assert not best.extrapolated.str.contains(r"\bT0\b").any()
    assert martensia.predict(best.alloy.tolist()).Af.tolist() == pytest.approx(best.Af.tolist())
    pd.testing.assert_frame_equal(martensia.design("Af=150:200C", **asked).candidates, best)


def test_weights_agree_with_a_sum_by_hand():
    found = martensia.design(minimise="H", amounts="Ni=50 Zr=20 Ti=bal", report=False)
    grams = {"Ni": 50 * 58.693, "Ti": 30 * 47.867, "Zr": 20 * 91.224}
    for element, mass in grams.items():
        share = 100 * mass / sum(grams.values())
        assert found.candidates[f"{element} wt.%"].item() == pytest.approx(share, abs=0.002)
    assert found.candidates.weigh.item() == "Ni 47.37 Zr 29.45 Ti 23.18"


def test_an_objective_alone_keeps_to_alloys_that_transform():
    found = martensia.design(minimise="Af", amounts="Fe=0:7 Ti=bal", report=False)
    assert (found.candidates.Ms >= 173.15).all() and found.candidates.probability[0] > 0.45
    assert "Ms at least -100 °C" in found.outcome


def test_an_impossible_window_gives_what_came_nearest(capsys):
    asked = ["design", "Zr=0:10", "Ti=bal", "--want", "Af=900:950C", "--no-track"]
    main([*asked, "--format", "json"])
    printed = capsys.readouterr()
    first = json.loads(printed.out)[0]
    assert (first["list"], first["Zr at.%"]) == ("nearest", 10) and "None of" in printed.err
    main([*asked, "--experiments", "0"])
    assert f"{first['Af'] - 273.15:.0f} [" in capsys.readouterr().out


def test_the_page_names_its_models_and_is_logged(workspace):
    found = martensia.design(
        "Af=150:200C,product=B19p", amounts="Zr=5:20 Ti=bal", workspace=workspace
    )
    page = found.page.read_text("utf-8")
    assert found.candidates.alloy[0] in page and "(shipped)" in page
    assert ("training median for width" in page) == martensia.load_models()["width"].is_median
    assert Tracker(workspace).count("pages") == 1


def test_design_and_scan_need_neither_hydra_nor_mlflow():
    code = (
        "import sys; from martensia.cli.main import main;"
        "main('design Ni=50 Zr=5:6 Ti=bal --minimise H --no-report'.split());"
        "main('scan Ni=50 Zr=5:6:1 Ti=bal --no-report'.split());"
        "assert not {'hydra', 'mlflow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)

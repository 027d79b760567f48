import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import requests

import martensia
from martensia.alloys.fractions import to_frame
from martensia.cli.main import main
from martensia.datasets.dataset import TEMPERATURES, Dataset
from martensia.tracking.runs import Tracker
from martensia.workflows.data import Tables
from martensia.workflows.holdout_scores import score_holdout, summarise
from martensia.workflows.study_alloy import scan, scan_line

SMALL = ("apfc.grid=16", "jobs=1", "study.scan_amounts=[0,20]", "study.targets=[T0,H,product]")


def columns(kind, *rows):
    return pd.DataFrame(rows, columns=[f"{kind}_{name}" for name in TEMPERATURES], dtype=float)


def test_scores_match_a_case_worked_by_hand():
    measured = columns("measured", [300, 280, 320, 340], [400, 380, 420, 440])
    parts = [
        measured,
        columns("direct", [310, 270, 320, 360], [370, 380, 430, 440]),
        columns("simulated", [300, 280, 320, 340], [np.nan] * 4),
        columns("lo", [300, 250, 300, 345], [350, 350, 400, 400]),
        columns("hi", [320, 290, 340, 385], [390, 410, 460, 460]),
    ]
    scores = summarise(pd.concat(parts, axis="columns"))
    by_hand = {"mae": 10, "bias": 0, "mae_Ms": 20, "mae_Mf": 5, "mae_As": 5, "mae_Af": 10}
    assert scores["methods"]["direct"] == by_hand
    assert (scores["compositions"], scores["coverage"], scores["interval_width"]) == (2, 0.75, 45)
    assert np.isnan(scores["methods"]["simulated"]["mae"])  # a failure must not lower the error


def measurements(*rows):
    """Rows of composition, stress and Ms."""
    compositions, stress, ms = zip(*rows, strict=True)
    offsets = {"Ms": 0, "Mf": -20, "As": 20, "Af": 40, "T0": 10}
    records = pd.DataFrame({name: np.array(ms, float) + each for name, each in offsets.items()})
    records = records.assign(H=40.0, stress=stress, source="test", reference="test", line=0)
    return {"temperatures": Dataset(to_frame(compositions), records)}


def test_each_composition_counts_once_by_its_zero_stress_median(trained, demo_settings):
    ternary, doped = {"Ni": 50, "Ti": 30, "Hf": 20}, {"Ni": 50, "Ti": 30, "Hf": 19.5, "Zr": 0.5}
    whole = measurements(
        *((ternary, 0, ms) for ms in (400, 410, 480)),
        (ternary, 200, 900),
        (doped, 0, 450),
        ({"Ni": 50, "Ti": 50}, 0, 300),
        ({"Ni": 50, "Ti": 40, "Zr": 10}, 0, 300),
    )
    settings = demo_settings(trained)
    targets = {"T0": settings.target, "H": demo_settings(trained, "target=H").target}
    models = martensia.load_models(trained, blind=True, synthetic=True)
    tables = Tables(whole, settings.holdout)
    scores = score_holdout(models, tables, settings, targets, simulate=False)

    found = scores.table[["measured_Ms", "replicates", "exact"]].to_numpy().tolist()
    assert found == [[450, 1, False], [410, 3, True]]
    # Both training alloys have T0 310 and H 40, so the published recipe says 290 and 330 K.
    assert scores.metrics["exact"]["methods"]["paper_limits"]["mae_Ms"] == pytest.approx(120)
    assert scores.metrics["all"]["methods"]["paper_limits"]["mae_Af"] == pytest.approx(140)
    assert scores.metrics["targets"]["T0"]["median_mae"] == pytest.approx(130)
    with pytest.raises(martensia.MartensiaError, match="only blind models"):
        score_holdout(replace(models, blind=False), tables, settings, targets)


def test_the_scan_draws_only_alloys_near_its_line(trained, demo_settings):
    settings = demo_settings(trained, *SMALL)
    whole = measurements(
        ({"Ni": 50.3, "Ti": 49.7}, 0, 300),
        ({"Ni": 50.0, "Ti": 30.0, "Hf": 20}, 0, 400),
        ({"Ni": 51.0, "Ti": 39.0, "Hf": 10}, 0, 1),
        ({"Ni": 50.3, "Ti": 37.7, "Hf": 10, "Zr": 2}, 0, 2),
        ({"Ni": 50.3, "Ti": 19.7, "Hf": 30}, 0, 3),
    )
    models = martensia.load_models(trained, blind=True, synthetic=True)
    line = scan_line(settings.study)
    assert line[["Ni", "Ti", "Hf"]].round(9).values.tolist() == [
        [0.503, 0.497, 0],
        [0.503, 0.297, 0.2],
    ]
    _, near = scan(models, line, Tables(whole, settings.holdout), settings)
    assert dict(zip(near.Ms, near.held_out, strict=True)) == {300: False, 400: True}


def test_a_repeated_study_gives_the_same_metrics_and_is_no_new_look(trained_copy, demo_settings):
    folder = trained_copy.results(synthetic=True)
    settings = demo_settings(trained_copy, *SMALL, "study.alloy=Ni50Ti35Zr15")
    first = martensia.study(settings)
    written = (folder / "metrics" / "blind.json").read_text("utf-8")
    second = martensia.study(settings)

    assert json.loads(written) == first.metrics == second.metrics
    assert martensia.Theta.load(folder / "theta.json") == first.simulation.theta
    assert Tracker(trained_copy).count("holdout") == 1
    assert not (trained_copy.results() / "report.html").exists()
    held = first.held_out
    assert (held.simulated_Ms - held.limits_Ms).between(-6, -0.1).all()
    page = second.report.read_text("utf-8")
    assert f"<b>{first.metrics['all']['methods']['simulated']['mae']:.1f} K</b>" in page
    assert "in this tracking store: 1." in page
    assert "(synthetic data)</h1>" in page
    assert "Ni50Ti35Zr15 is not in the held-out system" in page
    assert "The paper&#39;s reference" not in page


def test_without_the_sources_the_report_comes_from_shipped_models(workspace, monkeypatch, capsys):
    def refuse(*arguments, **options):
        raise requests.ConnectionError

    monkeypatch.setattr(requests, "get", refuse)
    monkeypatch.chdir(workspace.root)
    main(["run", "data.mirror=null", *SMALL])

    printed = capsys.readouterr()
    (line,) = [line for line in printed.err.splitlines() if "did not answer" in line]
    assert "shipped models" in line
    assert "blind MAE" not in printed.out
    page = (workspace.results() / "report.html").read_text("utf-8")
    assert "There is no parity plot for T0" in page
    assert "The paper&#39;s reference" in page
    assert [Tracker(workspace).count(name) for name in ("holdout", "apfc")] == [0, 1]


def test_a_scan_that_is_impossible_fails_before_any_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="Hf cannot replace Ti in Ni50Al50"):
        main(["run", "data=demo", *SMALL, "study.alloy=Ni50Al50"])
    assert not any(tmp_path.iterdir())


def test_the_theta_command_writes_a_file_and_logs_one_run(workspace, monkeypatch):
    monkeypatch.chdir(workspace.root)
    main(["theta", "Ni50Ti35Zr15", "--blind", "--out", "results/own.json"])
    assert martensia.Theta.load("results/own.json").sources["T0"]["blind"]
    main(["simulate", "--theta", "results/own.json", "--grid", "16", "--no-report"])
    assert Tracker(workspace).count("theta") == 1

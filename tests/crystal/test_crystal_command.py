import html
import json
from dataclasses import replace

import pytest

import martensia
from martensia.cli.main import main
from martensia.tracking.runs import Tracker

THETA = martensia.Theta(
    T0=400, H=40, a0=3.0, lambda1=0.93, lambda2=0.97, lambda3=1.1, product="B19'", K=150, G=40
)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_measured_cell_as_a_table(capsys):
    main(["crystal", "--cell", "3.015, 4.622, 4.120, 2.889, 96.8", "--no-report"])
    printed = capsys.readouterr().out
    assert "variants: 12; habit planes: 192" in printed
    assert any("type II" in line and "0.2710" in line for line in printed.splitlines())


def test_an_alloy_says_what_its_cell_rests_on(capsys):
    main(["crystal", "Ni50Ti30Zr10Nb10", "--no-report", "--format", "json"])
    record = json.loads(capsys.readouterr().out)
    assert record["lambda2"] == pytest.approx(record["theta"]["lambda2"])
    high = record["theta"]["sources"]["lambda2"]["interval"][1]
    notes = " ".join(record["notes"])
    for words in (f"± {high - record['lambda2']:.4f}", "(shipped)", "Outside the models' domain"):
        assert words in notes


def test_the_page_is_logged_and_tells_of_a_limited_angle(workspace):
    name = "<b>Ni</b>"
    result = martensia.crystal(replace(THETA, beta=110, alloy=name), workspace=workspace)
    (path,) = workspace.results().glob("crystal-*.html")
    page = path.read_text("utf-8")
    assert f"The cell has their limit, {result.geometry.cell.beta:.2f}°" in page
    assert f"<h1>Crystallography of {html.escape(name)}</h1>" in page
    assert page.count('data-figure="') == 3
    client = Tracker(workspace).client
    (run,) = client.search_runs([client.get_experiment_by_name("pages").experiment_id])
    assert run.data.metrics["lambda2_minus_1"] == pytest.approx(-0.03)
    assert path.name in [each.path for each in client.list_artifacts(run.info.run_id)]


@pytest.mark.parametrize("cell", ["3,2.7,3.9,4.1", "3,3,4.242640687119286,4.242640687119286"])
def test_cells_without_habit_planes_still_get_a_page(cell, capsys):
    main(["crystal", "--cell", cell, "--no-track"])
    printed = capsys.readouterr()
    assert "habit planes: 0" in printed.out
    assert "the page is at" in printed.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--cell", "3,2.9,4.1"], "4 or 5 numbers, not 3"),
        (["--cell", "3;2.9;4.1;4.6"], "numbers between commas"),
        (["--cell", "3,nan,4.1,4.6"], "finite"),
        (["--cell", "3,0.29,0.41,0.46"], "a near a0"),
        (["--cell", "3,2.9,4.1,4.6,1.69"], "beta must lie between"),
        (["--theta", "theta.json"], "lacks beta"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, capsys):
    THETA.save("theta.json")
    with pytest.raises(SystemExit) as stop:
        main(["crystal", *arguments])
    (line,) = (capsys.readouterr().err or str(stop.value)).splitlines()
    assert cause in line

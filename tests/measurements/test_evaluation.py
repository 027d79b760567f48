"""The shipped models against sheets that are made from their own predictions."""

import pandas as pd
import pytest

from martensia import Workspace, evaluate, load_models
from martensia.alloys.fractions import formulas, to_frame
from martensia.cli.main import main
from martensia.workflows.properties import predict_properties

NEW = [{"Ni": 49.63, "Ti": 37.14, "Zr": 13.23}, {"Ni": 50.83, "Ti": 28.14, "Hf": 21.03}]


@pytest.fixture
def nowhere(tmp_path):
    return Workspace(tmp_path)


def test_errors_are_those_of_the_stated_treatment_at_zero_stress(nowhere):
    aged = pd.DataFrame({"anneal_temperature": [None, 823.0], "anneal_time": [None, 3.0]})
    predicted = predict_properties(load_models(nowhere), to_frame(NEW), aged)
    sheet = aged.assign(alloy=formulas(to_frame(NEW)), Ms=predicted.Ms.add([-10, 400]))
    sheet = pd.concat([sheet, sheet[:1].assign(Ms=900, stress=300)])
    units = {"temperature": "K", "time": "h", "stress": "MPa"}
    result = evaluate(sheet, units=units, report=False, workspace=nowhere)
    assert list(result.errors.treatment) == ["typical", "as stated"]
    (summary,) = result.summary.to_dict("records")
    expected = {"rows": 2, "mae": 205, "bias": -195, "coverage": 0.5}
    assert {name: summary[name] for name in expected} == pytest.approx(expected)
    assert any("under load" in note and note.endswith("line 3") for note in result.notes)
    assert not list(nowhere.root.iterdir())


def test_training_compositions_are_apart_and_the_held_out_are_new_when_blind(nowhere):
    known = load_models(nowhere)["T0"].domain.frame
    ternary = known[(known.Hf > 0) & (known[["Ni", "Ti", "Hf"]].sum(axis=1) > 0.9999)]
    alloys = [formulas(ternary[:1])[0], formulas(to_frame(NEW))[0]]
    sheet = pd.DataFrame({"alloy": alloys, "Ms (K)": 400})
    for blind, kinds in ((False, ["in training", "new"]), (True, ["new", "new"])):
        result = evaluate(sheet, blind=blind, report=False, workspace=nowhere)
        assert list(result.errors.compositions) == kinds
        assert set(result.summary.compositions) == set(kinds)


def test_the_command_logs_a_page_and_refuses_a_sheet_with_nothing_to_compare(
    workspace, monkeypatch, capsys
):
    monkeypatch.chdir(workspace.root)
    sheet = workspace.root / "synthetic.csv"
    sheet.write_text("alloy,Ms (K)\nNi50Ti50,330\n")
    main(["evaluate", "synthetic.csv"])
    assert "MAE" in capsys.readouterr().out
    assert len(list(workspace.artifacts.rglob("evaluation-*.html"))) == 1
    sheet.write_text("alloy,Ms (K),load (MPa)\nNi50Ti50,330,100\n")
    with pytest.raises(SystemExit, match="no row can be compared"):
        main(["evaluate", "synthetic.csv"])


def test_the_command_never_writes_over_its_sheet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (sheet := tmp_path / "lab.csv").write_text(content := "alloy,Ms (K)\nNi50Ti50,330\n")
    with pytest.raises(SystemExit, match="would overwrite"):
        main(["evaluate", "lab.csv", "--out", str(sheet), "--no-report"])
    assert sheet.read_text() == content

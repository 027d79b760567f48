"""What `martensia predict` prints, writes and logs."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest

from martensia.cli.main import main

HOSTILE = "<script>alert(1)</script>"
SHEET = f"id,alloy,Ms\n=1+1,NiTi,55\n{HOSTILE},{HOSTILE},\n"


@pytest.fixture
def predict(tmp_path, monkeypatch, capsys):
    """The exit status, standard output and standard error of a command."""
    monkeypatch.chdir(tmp_path)
    Path("lab.csv").write_text(SHEET)

    def run(*arguments):
        try:
            main(["predict", *arguments])
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run


def test_json_has_the_documented_keys_and_the_users_cells_apart(predict):
    status, out, err = predict("lab.csv", "--format", "json", "--no-report")
    good, bad = json.loads(out, parse_constant=pytest.fail)
    assert status == 1
    assert "line 3" in err
    assert (good["alloy"], good["composition"]) == ("NiTi", {"Ni": 50, "Ti": 50})
    for name in [
        "T0",
        "H",
        "a0",
        "lambda1",
        "lambda2",
        "lambda3",
        "K",
        "G",
        "Ms",
        "Mf",
        "As",
        "Af",
    ]:
        assert good[f"{name}_lo"] < good[name] < good[f"{name}_hi"]
    assert (good["product"], good["in_domain"], good["input"]["Ms"]) == ("B19'", True, 55)
    assert "error" not in good
    assert set(bad) == {"alloy", "error", "input"}


def test_json_leaves_out_a_number_that_is_missing(predict):
    (record,) = json.loads(
        predict("Ni50Ti49Cf1", "--format", "json")[1], parse_constant=pytest.fail
    )
    assert "K" not in record
    assert record["in_domain"] is False


def test_the_table_for_one_alloy_writes_no_page(predict):
    status, out, err = predict("Ti-55.8wt%Ni", "--celsius", "--anneal", "500C:30min", "--explain")
    assert status == 0
    for expected in ("read as Ni50.7287Ti49.2713", "as stated", "°C", "Ni site +0.729 at.%"):
        assert expected in out
    assert "shipped" in err
    assert not Path("results").exists()


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_rows_that_all_fail_still_get_a_page(predict, form):
    status, out, _ = predict("Nitinol", "--format", form, "--explain", "--report", "--no-track")
    assert (status, "not a composition" in out) == (1, True)
    assert len(list(Path("results").glob("*.html"))) == 1


@pytest.mark.parametrize(
    ("name", "read", "shown"),
    [("out.csv", pd.read_csv, "'=1+1"), ("out.xlsx", pd.read_excel, "=1+1")],
)
def test_a_written_table_keeps_the_measured_ms_and_text_as_text(predict, name, read, shown):
    predict("lab.csv", "--out", name, "--no-report")
    first = read(name).iloc[0]
    assert (first.id, first.Ms) == (shown, 55)
    assert 300 < first.Ms_predicted < 370


def test_a_file_gets_a_logged_page_on_which_text_is_text(predict, workspace, monkeypatch):
    from martensia.tracking.runs import Tracker

    sheet = Path("lab.csv").resolve()
    monkeypatch.chdir(workspace.root)
    predict(str(sheet))
    (page,) = workspace.results().glob("*.html")
    assert HOSTILE not in page.read_text("utf-8")
    assert "&lt;script&gt;alert(1)" in page.read_text("utf-8")
    client = Tracker(workspace).client
    (run,) = client.search_runs([client.get_experiment_by_name("pages").experiment_id])
    assert run.data.params["T0_model"] == "shipped"
    assert page.name in [it.path for it in client.list_artifacts(run.info.run_id)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("NiTi --cold-work 30", "cold work needs the anneal"),
        ("NiTi --anneal 550:3", "as in 550C:3h"),
        ("NiTi lab.csv", "one file or some alloys"),
        ("lab.csv --out lab.csv", "would overwrite"),
        ("lab.csv --unit Mz=C", "not a column"),
    ],
)
def test_a_refusal_names_its_cause(predict, arguments, cause):
    assert cause in predict(*arguments.split())[0]
    assert Path("lab.csv").read_text() == SHEET


def test_a_written_table_can_be_read_again(predict):
    predict("NiTi", "Ni50Ti30Hf20", "--out", "out.csv")
    status, out, _ = predict("out.csv", "--format", "json", "--no-report")
    assert (status, [it["alloy"] for it in json.loads(out)]) == (0, ["NiTi", "Ni50Ti30Hf20"])


@pytest.mark.parametrize(("form", "unit"), [("csv", "°C"), ("table", "?C")])
def test_an_ascii_terminal_gets_its_answer(predict, monkeypatch, form, unit):
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout", terminal := io.TextIOWrapper(io.BytesIO(), "ascii"))
        predict("NiTi", "--celsius", "--format", form)
    terminal.flush()
    assert unit in terminal.buffer.getvalue().decode()

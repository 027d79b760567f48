import json

import pytest

from martensia.cli.main import main


@pytest.mark.parametrize("command", ["simulate", "crystal", "load"])
def test_a_blind_run_refuses_a_theta_from_the_champions(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main(["theta", "Ni50.3Ti29.7Hf20", "--no-track", "--out", "theta.json"])
    with pytest.raises(SystemExit, match="came from @champion"):
        main([command, "--theta", "theta.json", "--blind", "--no-track", "--no-report"])


def test_the_list_of_models_is_json_with_gaps_left_out(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    main(["models", "--format", "json", "list", "a0"])
    records = json.loads(capsys.readouterr().out)
    assert {record["alias"] for record in records} == {"blind", "champion"}
    assert all(value is not None for record in records for value in record.values())

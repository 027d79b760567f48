import json
import subprocess
import sys
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest

from martensia.errors import MartensiaError
from martensia.physics.theta import Theta


def test_file_round_trip_keeps_everything(theta, tmp_path):
    full = replace(
        theta,
        T0=np.float32(401.5),
        width=0,
        beta=103.3,
        latent_heat=20,
        alloy="Ni50.3Ti29.7Hf20",
        composition={"Ni": 50.3, "Ti": 29.7, "Hf": 20},
        sources={"T0": {"version": 3, "interval": (380, 420)}},
    )
    full.save(tmp_path / "theta.json")
    assert Theta.load(tmp_path / "theta.json") == full
    written = json.loads((tmp_path / "theta.json").read_text())
    assert (written["format_version"], written["T0"], written["width"]) == (1, 401.5, 0)


@pytest.mark.parametrize("spelling", ["B19'", "B19′", "B19prime"])
def test_hand_written_file_needs_no_version(theta, tmp_path, spelling):
    record = theta.to_dict() | {"product": spelling}
    del record["format_version"]
    path = tmp_path / "theta.json"
    path.write_text(json.dumps(record, ensure_ascii=False), encoding="utf-8-sig")
    assert Theta.load(path) == theta


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"H": 0}, "H must be positive"),
        ({"T0": -5}, "T0 must be positive"),
        ({"a0": float("nan")}, "a0 must be a finite number"),
        ({"K": "140"}, "K must be a finite number"),
        ({"K": 10**400}, "K must be a finite number"),
        ({"G": True}, "G must be a finite number"),
        ({"G": None}, "G must be a finite number"),
        ({"lambda3": 4.872}, "lambda3 must lie between"),
        ({"product": "R"}, "product must be B19 or B19'"),
        ({"product": ["B19"]}, "product must be B19 or B19'"),
        ({"width": -1}, "width must not be negative"),
        ({"beta": 1.8}, "beta must lie between"),
        ({"latent_heat": -20}, "latent_heat must be positive"),
        ({"alloy": 5}, "alloy must be text"),
        ({"composition": {"Ni": 0.5, "Ti": 0.5}}, "add up to 100"),
        ({"composition": "NiTi"}, "composition must map"),
        ({"sources": {"T0": 3}}, "sources must map"),
        ({"sources": {"T0": {"model": object()}}}, "plain JSON"),
        ({"Ms": 430}, "cannot hold Ms"),
        ({"lamda1": 0.9}, "unknown key in θ: 'lamda1'"),
        ({"format_version": 2, "added_later": 1}, "format_version 2.*upgrade"),
        ({"format_version": "1"}, "format_version must be a whole number"),
    ],
)
def test_bad_values_are_refused_by_name(theta, change, cause):
    with pytest.raises(MartensiaError, match=cause) as refusal:
        Theta.from_dict(theta.to_dict() | change)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot read"),
        (b"{T0: 3", "is not JSON"),
        (b"\x93NUMPY\xff", "is not JSON"),
        (b"[1, 2]", "must be a JSON object"),
        (b'{"T0": 400}', "lacks H, a0, lambda1, lambda2, lambda3, product, K, G$"),
    ],
)
def test_bad_files_are_refused(tmp_path, content, cause):
    path = tmp_path / "theta.json"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(MartensiaError, match=cause):
        Theta.load(path)


def test_theta_is_frozen_and_detached_from_its_inputs(theta):
    sources = {"T0": {"version": 1}}
    pinned = replace(theta, sources=sources)
    sources["T0"]["version"] = 2
    assert pinned.sources["T0"]["version"] == 1
    with pytest.raises(FrozenInstanceError):
        pinned.H = 1


def test_importing_theta_does_not_load_numba():
    code = "import sys, martensia.physics.theta; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from martensia import load_settings
from martensia.alloys.fractions import to_frame
from martensia.errors import MartensiaError
from martensia.surrogates import storage
from martensia.surrogates.model import Model
from martensia.surrogates.surrogate import Alloys
from martensia.workflows.models import SHIPPED

FILES = sorted(SHIPPED.glob("*/*.npz"))
T0 = SHIPPED / "blind" / "T0.npz"


def test_shipped_models_are_complete_real_and_small():
    assert sum(path.stat().st_size for path in FILES) < 10_000_000
    for alias in ("blind", "champion"):
        for target in load_settings().study.targets:
            model = Model.load(SHIPPED / alias / f"{target}.npz")
            assert (model.target, model.blind, model.synthetic) == (target, alias == "blind", False)
            assert model.verdict.accepted != model.is_median


def test_shipped_models_predict_without_the_training_libraries(tmp_path):
    script = (
        "import sys, martensia; assert martensia.predict('NiTi').T0[0] > 0;"
        "print(*{'sklearn', 'xgboost', 'mlflow', 'optuna', 'hydra'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path) == b""


def test_a_saved_model_predicts_the_same_bits(tmp_path):
    aged = pd.DataFrame({"anneal_temperature": [773, 823], "anneal_time": 3})
    alloys = Alloys(to_frame([{"Ni": 50, "Ti": 50}, {"Ni": 30, "Ti": 50, "Pd": 20}]), aged)
    for model in map(Model.load, T0.parent.glob("*.npz")):
        model.save(tmp_path / "copy.npz")
        copy = Model.load(tmp_path / "copy.npz")
        assert list(copy.predict(alloys)) == list(model.predict(alloys))
        assert (str(copy.verdict), copy.intervals) == (str(model.verdict), model.intervals)


@pytest.mark.parametrize("kept", [0, 0.001, 0.5, 0.9999])
def test_a_truncated_file_is_refused(kept, tmp_path):
    content = T0.read_bytes()
    (tmp_path / "cut.npz").write_bytes(content[: int(kept * len(content))])
    with pytest.raises(MartensiaError, match="damaged"):
        Model.load(tmp_path / "cut.npz")


def test_a_pickled_array_is_refused(tmp_path):
    with np.load(T0) as arrays:
        np.savez(tmp_path / "pickled.npz", **{**arrays, "a0": arrays["a0"].astype(object)})
    with pytest.raises(MartensiaError, match="not a martensia model"):
        Model.load(tmp_path / "pickled.npz")


def test_a_later_format_asks_for_an_upgrade(tmp_path, monkeypatch):
    model = Model.load(T0)
    with monkeypatch.context() as later:
        later.setattr(storage, "FORMAT_VERSION", storage.FORMAT_VERSION + 1)
        model.save(tmp_path / "later.npz")
    with pytest.raises(MartensiaError, match="upgrade"):
        Model.load(tmp_path / "later.npz")

from dataclasses import replace

import numpy as np
import pytest

import martensia
from martensia.workflows import accuracy


def test_leaving_a_system_out_matches_a_fit_by_hand(trained_copy, demo_settings, monkeypatch):
    from sklearn.ensemble import ExtraTreesRegressor

    monkeypatch.setattr(accuracy, "SMALLEST_SYSTEM", 8)
    settings = demo_settings(trained_copy, "apfc.grid=16", "target=H")
    quick = replace(settings.target.recipe("paper"), descriptors="fractions")
    centre = demo_settings(trained_copy, "target=T0").target
    targets = {"T0": replace(centre, recipes={"paper": quick}), "H": settings.target}

    tables = accuracy.accuracy(settings, targets)

    data = settings.target.data.of(martensia.load_tables(settings).blind("temperatures"))
    own = data.systems == "Ni-Ti-Zr"
    forest = ExtraTreesRegressor(100, max_features=0.3, random_state=0)
    forest.fit(data.fractions[~own], data.records.H[~own])
    by_hand = np.abs(forest.predict(data.fractions[own]) - data.records.H[own]).mean()
    left_out = tables["One system left out"].set_index("system")
    assert "Hf-Ni-Ti" not in left_out.index
    assert left_out.at["Ni-Ti-Zr", "H baseline"] == pytest.approx(by_hand, rel=1e-5)
    written = (trained_copy.results(synthetic=True) / "accuracy.md").read_text("utf-8")
    assert "(synthetic data)" in written
    assert "in this store: 2." in written

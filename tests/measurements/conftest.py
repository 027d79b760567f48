"""Every measurement in these tests is synthetic."""

from dataclasses import replace

import pandas as pd
import pytest

from martensia import load_settings
from martensia.datasets import demo
from martensia.workflows import data, measurements


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    """The demo set stands in for the public sources, and DVC keeps to the test's folder."""
    monkeypatch.setattr(data, "fetch_sources", lambda workspace, mirror: None)
    monkeypatch.setattr(data.sources, "pinned_sources", dict)
    monkeypatch.setattr(data, "read_public", lambda raw: demo.generate())
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "dvc site"))


@pytest.fixture(scope="session")
def synthetic_sheet():
    """`synthetic_sheet({"Ni50Ti50": 330})`: complete loops with these values of Ms, in K."""

    def sheet(starts, **columns):
        start = pd.Series(list(starts.values()), dtype=float)
        loop = {"Ms (K)": start, "Mf (K)": start - 20, "As (K)": start + 20, "Af (K)": start + 40}
        return pd.DataFrame({"alloy": list(starts), "note": "synthetic"} | loop | columns)

    return sheet


@pytest.fixture(scope="session")
def default_settings():
    return load_settings()


@pytest.fixture
def add(workspace, default_settings):
    """Add to `workspace` with no page, and without the models' opinion unless `trust=False`."""

    def added(source, **options):
        settings = replace(default_settings, root=workspace.root)
        return measurements.add(source, settings, [], **{"trust": True, "report": False} | options)

    return added

"""dvc.yaml, as DVC reads it."""

import shutil
from pathlib import Path

import pytest
from dvc.repo import Repo

from martensia import load_settings

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    root = tmp_path_factory.mktemp("pipeline")
    (root / ".dvc").mkdir()
    shutil.copytree(CHECKOUT / "conf", root / "conf")
    for name in ("dvc.yaml", "data.dvc"):
        shutil.copy(CHECKOUT / name, root)
    config = {"core": {"no_scm": True, "analytics": False, "site_cache_dir": str(root / "site")}}
    with Repo(str(root), config=config) as repo:
        yield repo.index


def rerun_after_editing(index, path):
    stages = {
        stage
        for stage in index.stages
        if any(Path(path).is_relative_to(dependency.def_path) for dependency in stage.deps)
    }
    while later := {stage for stage, needed in index.graph.edges if needed in stages} - stages:
        stages |= later
    return {stage.name for stage in stages}


def test_a_targets_config_reruns_its_training_and_what_follows(index):
    for target in load_settings().study.targets:
        expected = {f"train@{target}", "theta", "simulate", "report"}
        assert rerun_after_editing(index, f"conf/target/{target}.yaml") == expected


def test_report_code_reruns_only_the_report(index):
    assert rerun_after_editing(index, "src/martensia/reports/__init__.py") == {"report"}


def test_every_dependency_on_code_or_config_exists(index):
    paths = {dependency.def_path for stage in index.stages for dependency in stage.deps}
    written = [path for path in paths if path.startswith(("src/", "conf/"))]
    assert [path for path in written if not (CHECKOUT / path).exists()] == []

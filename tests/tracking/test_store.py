import pytest

from martensia.errors import MartensiaError
from martensia.files import replacing, write_text
from martensia.tracking.runs import Tracker
from martensia.workspace import Workspace


def test_a_damaged_store_is_named(tmp_path):
    Workspace(tmp_path).database.write_text("not a database" * 100)
    with pytest.raises(MartensiaError, match=r"mlflow\.db"):
        Tracker(Workspace(tmp_path))


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    write_text(path := tmp_path / "result.txt", "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]

import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from martensia.datasets.sources import SourcesUnreachable, fetch, pinned_sources
from martensia.errors import MartensiaError

NAME, CONTENT = "lab/table.csv", b"alloy,Ms\nNiTi,330\n"


@pytest.fixture
def server(monkeypatch):
    """Answers every request with `content`, or with 404 if that is None."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(404 if server.content is None else 200)
            self.end_headers()
            self.wfile.write(server.content or b"")

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content, server.requests = CONTENT, 0
        url = f"http://127.0.0.1:{server.server_port}/table.csv"
        server.manifest = {NAME: {"url": url, "sha256": hashlib.sha256(CONTENT).hexdigest()}}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def holding(folder, content):
    (folder / NAME).parent.mkdir(parents=True)
    (folder / NAME).write_bytes(content)
    return folder


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_the_mirror_is_tried_first(server, tmp_path):
    fetch(tmp_path / "raw", holding(tmp_path / "mirror", CONTENT), server.manifest)
    assert (tmp_path / "raw" / NAME).read_bytes() == CONTENT
    assert server.requests == 0


def test_a_file_that_the_mirror_lacks_is_downloaded_once(server, tmp_path):
    for _ in range(2):
        fetch(tmp_path, tmp_path / "no such mirror", server.manifest)
    assert (tmp_path / NAME).read_bytes() == CONTENT
    assert server.requests == 1


def test_a_changed_download_is_not_kept(server, tmp_path):
    server.content = b"changed"
    with pytest.raises(MartensiaError, match="wrong checksum for http"):
        fetch(tmp_path, None, server.manifest)
    assert files_in(tmp_path) == []


def test_a_changed_mirror_file_is_not_kept(server, tmp_path):
    with pytest.raises(MartensiaError, match=r"wrong checksum for .*mirror"):
        fetch(tmp_path / "raw", holding(tmp_path / "mirror", b"changed"), server.manifest)
    assert files_in(tmp_path / "raw") == []


def test_a_fetched_file_that_was_edited_is_reported_and_left_alone(server, tmp_path):
    with pytest.raises(MartensiaError, match="wrong checksum"):
        fetch(holding(tmp_path, b"edited"), None, server.manifest)
    assert (tmp_path / NAME).read_bytes() == b"edited"


def test_an_address_without_the_file_is_unreachable(server, tmp_path):
    server.content = None
    with pytest.raises(SourcesUnreachable, match=NAME):
        fetch(tmp_path, None, server.manifest)
    assert files_in(tmp_path) == []


def test_every_source_is_pinned_to_a_commit_and_a_checksum():
    for source in pinned_sources().values():
        assert re.match(r"https://.*/[0-9a-f]{40}/", source["url"])
        assert re.fullmatch(r"[0-9a-f]{64}", source["sha256"])
        assert source["licence"]

"""Serve the MLflow UI, and open it where the models are."""

import socket
import time
import webbrowser

from martensia.tracking.runs import Tracker
from martensia.tracking.store import serve_ui
from martensia.workflows.parallel import say
from martensia.workspace import Workspace


def serve(workspace: Workspace, port: int) -> int:
    """Runs until it is interrupted, and returns the server's exit status."""
    address = f"http://127.0.0.1:{port}{Tracker(workspace).page('surrogates')}"
    with serve_ui(workspace, port) as server:
        try:
            while server.poll() is None and not _listening(port):
                time.sleep(0.2)
            if server.poll() is None:
                say(f"The surrogates are at {address}")
                webbrowser.open(address)
            return server.wait()
        finally:
            server.terminate()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0

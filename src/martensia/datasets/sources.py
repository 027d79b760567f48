"""Fetch the public files by pinned address and checksum."""

import logging
import shutil
from importlib.resources import files
from pathlib import Path

import pooch
import requests
import yaml

from martensia.errors import MartensiaError
from martensia.files import replacing

Manifest = dict[str, dict[str, str]]


class SourcesUnreachable(MartensiaError):
    """Neither the mirror nor the public address has a file."""


def pinned_sources() -> Manifest:
    """File name -> licence, sha256 and url."""
    return yaml.safe_load(files(__package__).joinpath("sources.yaml").read_text("utf-8"))


def fetch(raw: Path, mirror: Path | None = None, manifest: Manifest | None = None) -> None:
    """Make `raw` hold every source, taking each from `mirror` if it is there."""
    pooch.get_logger().setLevel(logging.WARNING)
    for name, source in (manifest or pinned_sources()).items():
        destination = raw / name
        if destination.exists():
            _verify(destination, source["sha256"], destination)
            continue
        with replacing(destination) as temporary:
            if mirror is not None and (mirror / name).exists():
                shutil.copyfile(mirror / name, temporary)
                _verify(temporary, source["sha256"], mirror / name)
            else:
                _download(name, source["url"], temporary)
                _verify(temporary, source["sha256"], source["url"])


def _download(name: str, url: str, destination: Path) -> None:
    try:
        pooch.HTTPDownloader(timeout=20)(url, str(destination), None)
    except requests.RequestException as error:
        raise SourcesUnreachable(
            f"{name} is in no mirror folder and its address did not answer ({type(error).__name__})"
        ) from error


def _verify(path: Path, expected: str, origin: Path | str) -> None:
    found = pooch.file_hash(str(path))
    if found != expected:
        raise MartensiaError(
            f"wrong checksum for {origin}: SHA-256 {found[:12]}… is not the pinned {expected[:12]}…"
        )

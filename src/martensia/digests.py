"""Short names for content, which decide when earlier work can be reused."""

import hashlib
import json
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

_NUMERICAL_LIBRARIES = ("matminer", "numpy", "scikit-learn", "scipy")


def digest(*parts: Any) -> str:
    """`parts` are JSON values or dataclasses of them."""
    text = json.dumps(parts, sort_keys=True, default=asdict)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:32]


@cache
def code_digest(*patterns: str) -> str:
    """Of this package's source files that match `patterns`, and of the libraries under them."""
    package = Path(__file__).parent
    sources = [file_digest(path) for pattern in patterns for path in sorted(package.glob(pattern))]
    return digest(sources, [version(name) for name in _NUMERICAL_LIBRARIES])

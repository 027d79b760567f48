"""Copy the registry's models into the package."""

import shutil
from pathlib import Path

from martensia.errors import MartensiaError
from martensia.workflows.models import SHIPPED, load_models
from martensia.workspace import Workspace

SIZE_LIMIT = 10_000_000


def ship(workspace: Workspace, destination: Path = SHIPPED) -> int:
    """The files are copied, not refitted, so they are the ones that the gate saw. Returns bytes."""
    files = {
        destination / alias / f"{target}.npz": workspace.model_copy(served.pin["file_digest"])
        for alias in ("blind", "champion")
        for target, served in load_models(workspace, blind=alias == "blind").trained.items()
    }
    if not files:
        raise MartensiaError("the registry has no models to ship")
    kept = set(destination.glob("*/*.npz")) - set(files)
    size = sum(path.stat().st_size for path in [*files.values(), *kept])
    if size >= SIZE_LIMIT:
        raise MartensiaError(f"the models take {size:,} bytes, and the limit is {SIZE_LIMIT:,}")
    for path, source in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, path)
    return size

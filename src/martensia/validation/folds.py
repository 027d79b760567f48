"""Grouped folds that are the same on every machine and in any row order."""

import hashlib
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from martensia.errors import MartensiaError

ALWAYS_TRAINING = -1


def assign_folds(
    groups: NDArray[np.str_], scored: NDArray[np.bool_], *, count: int, repeat: int = 0
) -> NDArray[np.intp]:
    """The fold of each row. Groups go in hashed order to the fold with the fewest scored rows.

    A group with no scored row is never tested, and is marked `ALWAYS_TRAINING`.
    """
    sizes = Counter(groups[scored].tolist())
    if len(sizes) < count:
        raise MartensiaError(f"{count} folds need {count} groups, and the data has {len(sizes)}")
    loads, fold_of = [0] * count, {}
    for group in sorted(
        sizes, key=lambda name: hashlib.sha256(f"{repeat}:{name}".encode()).digest()
    ):
        fold_of[group] = loads.index(min(loads))
        loads[fold_of[group]] += sizes[group]
    return np.array([fold_of.get(group, ALWAYS_TRAINING) for group in groups.tolist()])

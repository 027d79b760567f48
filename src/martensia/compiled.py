"""Run a loop through numba, unless plain Python would finish before numba has loaded."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

Loop = TypeVar("Loop", bound=Callable[..., Any])

# About as many innermost steps as the interpreter takes while numba loads.
_BUDGET = 400_000
_interpreted = 0


def compiled(loop: Loop, *, steps: int) -> Loop:
    """Both ways give the same bits, since the compiler may not reorder arithmetic."""
    global _interpreted
    _interpreted += steps
    return (
        loop if _interpreted <= _BUDGET and "numba" not in sys.modules else cast(Loop, _jit(loop))
    )


@cache
def _jit(loop: Callable[..., Any]) -> Callable[..., Any]:
    from numba import njit

    return njit(cache=True, nogil=True, error_model="numpy")(loop)

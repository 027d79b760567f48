"""The one way in which work fans out, and how its progress shows."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

Result = TypeVar("Result")


def fan_out(
    function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]], jobs: int
) -> Iterator[Result]:
    """`function(*task)` for each task, in order. `jobs` of -1 uses every core."""
    calls = (delayed(_on_one_thread)(function, task) for task in tasks)
    return Parallel(n_jobs=jobs, return_as="generator", batch_size=1)(calls)


def progress_bar(description: str, total: float) -> tqdm:
    # A log file gets a line now and then, where a terminal gets a moving bar.
    interval = 0.1 if sys.stderr.isatty() else 10
    bar_format = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
    return tqdm(desc=description, total=total, mininterval=interval, bar_format=bar_format)


def say(line: str) -> None:
    tqdm.write(line, file=sys.stderr)


def _on_one_thread(function: Callable[..., Result], task: tuple[Any, ...]) -> Result:
    """Threaded sums differ in their last bits, and results must not depend on `jobs`."""
    with _thread_pools().limit(limits=1):
        return function(*task)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()

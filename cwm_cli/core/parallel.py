"""Spreading work over cores without changing its result."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")

_controller = cache(ThreadpoolController)


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def numerics() -> Iterator[None]:
    """One BLAS thread, so that sums keep their order; and no warnings, as results are checked."""
    with _controller().limit(limits=1), np.errstate():
        _set_up_numpy()
        yield


def _set_up_numpy() -> None:
    np.seterr(all="ignore")
    np.setbufsize(256)  # with a larger buffer, broadcasting copies rows shorter than it


def map_threads(
    work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int
) -> Iterable[Result]:
    """For tasks that spend their time in large array operations."""
    if jobs == 1 or len(tasks) < 2:
        return map(work, tasks)
    with ThreadPoolExecutor(jobs, initializer=_set_up_numpy) as pool:
        return list(pool.map(work, tasks))


def map_processes(
    work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int, ordered: bool = True
) -> Iterable[Result]:
    """For tasks that are mostly small operations. Results arrive as they finish."""
    if jobs == 1 or len(tasks) < 2:
        return map(work, tasks)
    from joblib import Parallel, delayed

    arrival = "generator" if ordered else "generator_unordered"
    return Parallel(jobs, return_as=arrival, max_nbytes=None)(map(delayed(work), tasks))

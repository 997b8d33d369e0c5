"""The cores that may be used, and the settings that make results the same on any number."""

import multiprocessing
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
_core_limit: ContextVar[int | None] = ContextVar("cores", default=None)


def cores() -> int:
    """How many cores may be used here: by default all, but one in somebody's worker process."""
    if multiprocessing.parent_process():
        return _core_limit.get() or 1
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _core_limit.get() or usable or 1


@contextmanager
def using_cores(jobs: int | None) -> Iterator[None]:
    """`None` means every core, and so does scikit-learn's −1."""
    token = _core_limit.set(jobs if jobs and jobs > 0 else None)
    try:
        yield
    finally:
        _core_limit.reset(token)


@contextmanager
def numerics() -> Iterator[None]:
    """One BLAS thread, so that sums keep their order; and no warnings, as results are checked."""
    with _controller().limit(limits=1), np.errstate(all="ignore"):
        np.setbufsize(256)  # with a larger buffer, broadcasting copies rows shorter than it
        np.empty(3_000_000)  # once it has freed so large a block, glibc reuses the smaller ones
        yield

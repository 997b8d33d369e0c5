"""The cores that may be used, and the settings that make results the same on any number."""

import multiprocessing
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from threading import Lock

import numpy as np
from threadpoolctl import ThreadpoolController

core_limit: ContextVar[int | None] = ContextVar("cores", default=None)


def cores() -> int:
    """How many cores may be used here: by default all, but one in somebody's worker process."""
    return core_limit.get() or (1 if multiprocessing.parent_process() else _all_cores())


@cache
def _all_cores() -> int:
    from loky import cpu_count  # it heeds affinity, and a container's quota

    return cpu_count()


@contextmanager
def using_cores(jobs: int | None) -> Iterator[None]:
    """`None` sets no limit of its own, and neither does scikit-learn's −1."""
    token = core_limit.set(jobs if jobs and jobs > 0 else core_limit.get())
    try:
        yield
    finally:
        core_limit.reset(token)


class _OneBlasThread:
    """The setting is the whole process's, so the last thread to leave restores it."""

    def __init__(self) -> None:
        self.lock, self.users, self.limit = Lock(), 0, ExitStack()
        self.controller = cache(ThreadpoolController)

    def __enter__(self) -> None:
        with self.lock:
            if not self.users:
                self.limit.enter_context(self.controller().limit(limits=1))
            self.users += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                self.limit.close()


_one_blas_thread = _OneBlasThread()


@contextmanager
def numerics() -> Iterator[None]:
    """One BLAS thread, so that sums keep their order; and no warnings, as results are checked."""
    with _one_blas_thread, np.errstate(all="ignore"):
        np.setbufsize(256)  # with a larger buffer, broadcasting copies rows shorter than it
        np.empty(3_000_000)  # once it has freed so large a block, glibc reuses the smaller ones
        yield

"""Helper processes, for work made of short array operations, which threads cannot share.

This process works through the tasks itself, and a helper joins in once it has started. Who does
a task never changes its result, so one that fails in a helper is simply done again here.
"""

import atexit
import gc
import multiprocessing
import os
import signal
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from multiprocessing import resource_tracker
from multiprocessing.util import Finalize
from threading import Lock, Thread
from typing import Generic, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

# In seconds of work: to start any helper, to start one more, and to use those that are there.
WORTH_HIRING, _WORTH_ANOTHER, _WORTH_SHARING = 0.3, 0.1, 0.0035
_IDLE_SECONDS = 60


class _Helper:
    """One process, which is ready when its `arrival` is done, and exits if idle until `expiry`."""

    def __init__(self) -> None:
        from loky import ProcessPoolExecutor

        warnings.filterwarnings("ignore", "A worker (stopped|was restarted)", module="loky")
        self.pool = ProcessPoolExecutor(
            max_workers=1,
            timeout=_IDLE_SECONDS,
            initializer=_set_up,
            initargs=(os.getpid(),),
            env={"OPENBLAS_NUM_THREADS": "1"},
        )
        # A worker of another pool would otherwise wait out the idle time before it exits.
        Finalize(
            self, self.pool.shutdown, kwargs={"wait": False, "kill_workers": True}, exitpriority=30
        )
        self.busy = Lock()
        with _interrupts_held():
            self.arrival = self.submit(os.getpid)

    def submit(self, call: Callable[[], Result]) -> Future[Result]:
        self.expiry = time.monotonic() + _IDLE_SECONDS
        try:
            return self.pool.submit(call)
        except (RuntimeError, OSError) as error:  # it has been killed, or cannot start
            refusal = Future[Result]()
            refusal.set_exception(error)
            return refusal


_helpers: list[_Helper] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_helpers.clear)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process started meanwhile inherits the mask, so Ctrl-C cannot break into its start-up."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # its first start would lift the mask
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _set_up(parent: int) -> None:
    Thread(target=_exit_with, args=(parent,), daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process to act on
    import_module("cwm_cli.core.validation")
    gc.freeze()  # loky collects garbage every second
    atexit.register(os._exit, 0)  # the main process waits for this one, which has nothing to save


def _exit_with(parent: int) -> None:
    """A killed parent cannot stop its helpers. On Windows, the idle timeout does."""
    while sys.platform == "win32" or os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _idle() -> list[_Helper]:
    _helpers[:] = [helper for helper in _helpers if time.monotonic() < helper.expiry]
    return [helper for helper in _helpers if not helper.busy.locked()]


def expect_work(jobs: int, seconds: float) -> None:
    """Start as many helpers as so much work will repay. They stay a while for later work."""
    if jobs > 1 and seconds > WORTH_HIRING and not multiprocessing.current_process().daemon:
        with suppress(OSError, NotImplementedError):  # a system without semaphores
            for _ in range(len(_idle()), int(min(jobs - 1, seconds / _WORTH_ANOTHER))):
                _helpers.append(_Helper())


def hands(jobs: int, seconds: float) -> int:
    """How many processes, this one among them, would take up so much work at once."""
    if jobs == 1 or seconds <= _WORTH_SHARING:
        return 1
    ready = sum(helper.arrival.done() for helper in _idle())
    return int(min(jobs, 1 + ready, 1 + seconds / _WORTH_SHARING))


def map_processes(
    work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int, seconds: float
) -> Iterator[Result]:
    """The results in order. `seconds` is roughly what all tasks would take on one core."""
    if (jobs := min(jobs, len(tasks))) < 2 or seconds <= _WORTH_SHARING:
        return map(work, tasks)
    expect_work(jobs, seconds)
    return _Round([partial(work, task) for task in tasks]).results(_idle()[: jobs - 1])


class _Round(Generic[Result]):
    """A queue of calls that this process and the helpers take from."""

    def __init__(self, calls: list[Callable[[], Result]]) -> None:
        self.calls = deque((call, Future[Result]()) for call in calls)
        self.waiting = self.calls.copy()
        self.engaged: set[_Helper] = set()

    def results(self, helpers: list[_Helper]) -> Iterator[Result]:
        try:
            for helper in helpers:
                helper.arrival.add_done_callback(partial(self._engage, helper))
            while self.calls:
                call, outcome = self.calls[0]
                while not outcome.done() and (mine := self._take()):
                    mine[1].set_result(mine[0]())
                yield call() if outcome.exception() else outcome.result()
                self.calls.popleft()
        finally:
            self.waiting.clear()
            for helper in list(self.engaged) if self.calls else ():
                helper.expiry = 0
                helper.pool.shutdown(kill_workers=True)

    def _take(self) -> tuple[Callable[[], Result], Future[Result]] | None:
        with suppress(IndexError):
            return self.waiting.popleft()
        return None

    def _engage(self, helper: _Helper, arrival: Future) -> None:
        if self.waiting and helper.busy.acquire(blocking=False):
            self.engaged.add(helper)
            self._send(helper, arrival)

    def _send(self, helper: _Helper, previous: Future) -> None:
        """Keep a helper busy for as long as it succeeds."""
        if previous.exception():
            helper.expiry = 0
        elif theirs := self._take():
            call, outcome = theirs
            helper.submit(call).add_done_callback(partial(self._receive, helper, outcome))
            return
        self.engaged.discard(helper)
        helper.busy.release()

    def _receive(self, helper: _Helper, outcome: Future[Result], sent: Future[Result]) -> None:
        self._send(helper, sent)
        if error := sent.exception():
            outcome.set_exception(error)
        else:
            outcome.set_result(sent.result())

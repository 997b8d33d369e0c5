"""Helper processes, for work made of short array operations, which threads cannot share.

This process works through the tasks itself, and a helper joins in once it has started. Who does
a task never changes its result, so one that fails in a helper is simply done again here.
"""

import atexit
import gc
import multiprocessing
import os
import signal
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from importlib import import_module
from threading import Thread
from typing import Generic, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

WORTH_HIRING, _WORTH_SHARING = 0.3, 0.0035  # seconds of work
_IDLE_SECONDS = 60


class _Crew:
    """Each of `arrivals` is done when a helper is ready. Idle helpers exit after `expiry`."""

    def __init__(self, size: int) -> None:
        from loky import ProcessPoolExecutor

        warnings.filterwarnings("ignore", "A worker (stopped|was restarted)", module="loky")
        self.pool = ProcessPoolExecutor(
            size,
            timeout=_IDLE_SECONDS,
            initializer=_set_up,
            initargs=(os.getpid(),),
            env={"OPENBLAS_NUM_THREADS": "1"},
        )
        self.arrivals = [self.submit(os.getpid) for _ in range(size)]

    def submit(self, call: Callable[[], Result]) -> Future[Result]:
        self.expiry = time.monotonic() + _IDLE_SECONDS
        try:
            return self.pool.submit(call)
        except (RuntimeError, OSError) as error:  # a helper has been killed, or cannot start
            refusal = Future[Result]()
            refusal.set_exception(error)
            return refusal


_crews: dict[int, _Crew] = {}  # by jobs
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_crews.clear)


def _set_up(parent: int) -> None:
    Thread(target=_exit_with, args=(parent,), daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process to act on
    import_module("cwm_cli.core.validation")
    gc.freeze()  # loky collects garbage every second
    atexit.register(os._exit, 0)  # the main process waits for this one, which has nothing to save


def _exit_with(parent: int) -> None:
    """A killed parent cannot stop its helpers. On Windows, the idle timeout does."""
    while os.name == "nt" or os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _crew(jobs: int) -> _Crew | None:
    crew = _crews.get(jobs)
    return crew if crew and time.monotonic() < crew.expiry else None


def expect_work(jobs: int, seconds: float) -> None:
    """Start helpers, if so much work will repay it. They stay a while for later work."""
    may_hire = jobs > 1 and not multiprocessing.current_process().daemon
    if may_hire and seconds > WORTH_HIRING and not _crew(jobs):
        with suppress(OSError, NotImplementedError):  # a system without semaphores
            _crews[jobs] = _Crew(jobs - 1)


def has_help(jobs: int, seconds: float) -> bool:
    """Whether so much work would be shared at once."""
    crew = _crew(jobs) if seconds > _WORTH_SHARING else None
    return crew is not None and crew.arrivals[0].done()


def map_processes(
    work: Callable[[Task], Result], tasks: Sequence[Task], jobs: int, seconds: float
) -> Iterator[Result]:
    """The results in order. `seconds` is roughly what all tasks would take on one core."""
    if len(tasks) > 1 and seconds > _WORTH_SHARING:
        expect_work(jobs, seconds)
        if crew := _crew(jobs):
            return _Round(crew, [partial(work, task) for task in tasks]).results()
    return map(work, tasks)


class _Round(Generic[Result]):
    """A queue of calls that this process and the helpers take from."""

    def __init__(self, crew: _Crew, calls: list[Callable[[], Result]]) -> None:
        self.crew = crew
        self.calls = deque((call, Future[Result]()) for call in calls)
        self.waiting = self.calls.copy()

    def results(self) -> Iterator[Result]:
        for arrival in self.crew.arrivals:
            arrival.add_done_callback(self._send)
        try:
            while self.calls:
                call, outcome = self.calls[0]
                while not outcome.done() and (mine := self._take()):
                    mine[1].set_result(mine[0]())
                yield call() if outcome.exception() else outcome.result()
                self.calls.popleft()
        finally:
            self.waiting.clear()
            if any(outcome.running() for _, outcome in self.calls):
                self.crew.expiry = 0
                self.crew.pool.shutdown(kill_workers=True)

    def _take(self) -> tuple[Callable[[], Result], Future[Result]] | None:
        with suppress(IndexError):
            return self.waiting.popleft()
        return None

    def _send(self, previous: Future) -> None:
        """Keep a helper busy for as long as it succeeds."""
        if previous.exception():
            self.crew.expiry = 0
        elif theirs := self._take():
            call, outcome = theirs
            outcome.set_running_or_notify_cancel()
            self.crew.submit(call).add_done_callback(partial(self._receive, outcome))

    def _receive(self, outcome: Future[Result], sent: Future[Result]) -> None:
        self._send(sent)
        if error := sent.exception():
            outcome.set_exception(error)
        else:
            outcome.set_result(sent.result())

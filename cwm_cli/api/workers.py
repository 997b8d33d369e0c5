"""Where a sweep's runs are performed: here, in other processes, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from functools import partial
from typing import TypeVar

from cwm_cli.core.parallel import map_processes
from cwm_cli.errors import CwmError, InputError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
_CONNECT_SECONDS = 10


def distribute(
    perform: Callable[[Task, int], Outcome], tasks: Sequence[Task], jobs: int, scheduler: str | None
) -> Iterator[tuple[Task, Outcome]]:
    """Each task with its outcome, as it finishes. `perform` is told how many cores are its own."""
    if scheduler:
        yield from _on_cluster(perform, tasks, scheduler)
    elif tasks:
        work = partial(_numbered, perform, max(1, jobs // len(tasks)))
        try:
            for index, outcome in map_processes(work, list(enumerate(tasks)), jobs, ordered=False):
                yield tasks[index], outcome
        except BrokenExecutor:
            raise CwmError(
                "A worker was killed, perhaps for want of memory. "
                "Run the sweep again to resume, with fewer `--jobs`."
            ) from None


def _numbered(
    perform: Callable[[Task, int], Outcome], jobs: int, task: tuple[int, Task]
) -> tuple[int, Outcome]:
    return task[0], perform(task[1], jobs)


def _on_cluster(
    perform: Callable[[Task, int], Outcome], tasks: Sequence[Task], address: str
) -> Iterator[tuple[Task, Outcome]]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError('`--scheduler` needs the `dask` extra: pip install ".[dask]".') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        futures = {client.submit(partial(perform, task, 1), pure=False): task for task in tasks}
        try:
            for future in as_completed(futures):
                yield futures[future], future.result()
        except (KilledWorker, OSError) as error:
            raise CwmError(
                f"The Dask cluster failed; run the sweep again to resume. {error}"
            ) from None

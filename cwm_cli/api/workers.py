"""Where a sweep's runs are performed: on this machine's cores, or on a Dask cluster.

Either way, a run is kept as a checkpoint as soon as it has finished.
"""

from collections.abc import Generator, Sequence
from functools import partial
from math import inf
from pathlib import Path

from cwm_cli.api.tasks import Task, perform
from cwm_cli.core.processes import map_processes
from cwm_cli.errors import CwmError, InputError
from cwm_cli.store.checkpoint import Checkpoints

Results = Generator[tuple[Task, bytes | CwmError], None, None]
_CONNECT_SECONDS = 10


def on_cores(tasks: Sequence[Task], checkpoints: Checkpoints, jobs: int, scratch: Path) -> Results:
    if jobs > 1:  # so that no core is left alone with a long run at the end
        tasks = sorted(tasks, key=_size, reverse=True)
    work = partial(_perform_and_keep, checkpoints, max(1, jobs // max(1, len(tasks))), scratch)
    yield from zip(tasks, map_processes(work, tasks, jobs, seconds=inf), strict=True)


def _size(task: Task) -> float:
    clusters, order = task.spec.model.clusters, task.spec.model.order
    return inf if isinstance(clusters, str) or isinstance(order, str) else clusters * (order + 1)


def _perform_and_keep(
    checkpoints: Checkpoints, jobs: int, scratch: Path, task: Task
) -> bytes | CwmError:
    return _kept(checkpoints, task, perform(task, jobs, scratch))


def _kept(checkpoints: Checkpoints, task: Task, result: bytes | CwmError) -> bytes | CwmError:
    if isinstance(result, bytes):
        checkpoints.keep(task.spec_text, result)
    return result


def on_cluster(tasks: Sequence[Task], checkpoints: Checkpoints, address: str) -> Results:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError('`--scheduler` needs the `dask` extra: pip install ".[dask]".') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        futures = {client.submit(partial(perform, task), pure=False): task for task in tasks}
        try:
            for future in as_completed(futures):
                yield futures[future], _kept(checkpoints, futures[future], future.result())
        except (KilledWorker, OSError) as error:
            raise CwmError(
                f"The Dask cluster failed; run the sweep again to resume. {error}"
            ) from None

"""Many experiments, from their settings to one folder."""

import json
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from cwm_cli.api.comparison import Outcome, compare, write_comparison
from cwm_cli.api.experiment import keep_data, overrides, spooled_input
from cwm_cli.api.results import SweepResult
from cwm_cli.api.settings import Plan, plan_sweep
from cwm_cli.api.tasks import Task, prepare_tasks
from cwm_cli.api.workers import on_cluster, on_cores
from cwm_cli.core.parallel import cores, using_cores
from cwm_cli.core.search import Report, silent
from cwm_cli.errors import CwmError, InputError
from cwm_cli.store.checkpoint import Checkpoints, unpack
from cwm_cli.store.folder import check_destination, publish, staging


def sweep(
    spec: str | Path | None = None,
    clusters: int | Iterable[int] = (),
    order: int | Iterable[int] = (),
    vary: Mapping[str, Iterable[Any]] | None = None,
    set: Mapping[str, Any] | None = None,
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> SweepResult:
    """Run every combination of `clusters`, `order` and the values of `vary`'s dotted keys."""
    lists = {"model.clusters": clusters, "model.order": order, **(vary or {})}
    varied = {key: texts for key, values in lists.items() if (texts := _as_texts(values))}
    plan = plan_sweep(Path(spec) if spec else None, (), overrides(set, out), varied)
    return run_plan(plan, jobs, scheduler)


def _as_texts(values: Any) -> list[str]:
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return list(dict.fromkeys(map(_as_yaml, values if several else [values])))


def _as_yaml(value: Any) -> str:
    if isinstance(value, str) and value.replace("-", "").isalnum():
        return value
    return json.dumps(value, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v))


def run_plan(
    plan: Plan, jobs: int | None = None, scheduler: str | None = None, report: Report = silent
) -> SweepResult:
    check_destination(plan.folder)
    checkpoints = Checkpoints(plan.folder)
    with spooled_input(plan.spec) as spool, using_cores(jobs):
        tasks, problems = prepare_tasks(plan, spool)
        if not tasks:
            raise next(iter(problems.values()))
        with staging(plan.folder) as draft:
            outcomes, resumed = _finish(tasks, checkpoints, draft, cores(), scheduler, report)
            failures = [each for each in outcomes.values() if isinstance(each, CwmError)]
            if len(failures) == len(tasks):
                raise failures[0]
            result = compare(plan, {**problems, **outcomes})
            for file in {task.spec.data.file for task in tasks}:
                keep_data(file, spool, plan.folder, draft)
            report("Drawing", 0, None)
            summary = write_comparison(result, draft)
            previous = publish(draft, plan.folder)
    checkpoints.clear()
    failed = sum(not isinstance(failure, InputError) for failure in failures)
    return SweepResult(plan.folder, summary, previous, result, resumed, failed)


def _finish(
    tasks: list[Task],
    checkpoints: Checkpoints,
    draft: Path,
    jobs: int,
    scheduler: str | None,
    report: Report,
) -> tuple[dict[str, Outcome], int]:
    """Put every run into `draft`. Also counts those that an interrupted sweep had finished."""
    outcomes: dict[str, Outcome] = {}

    def receive(task: Task, archive: bytes) -> None:
        outcomes[task.directory] = unpack(archive, draft / task.directory, task.spec, task.dataset)

    for task in tasks:
        if kept := checkpoints.find(task.spec_text):
            receive(task, kept)
    waiting = [task for task in tasks if task.directory not in outcomes]
    report("Running", len(outcomes), len(tasks))
    if scheduler:
        results = on_cluster(waiting, checkpoints, scheduler)
    else:
        results = on_cores(waiting, checkpoints, jobs, draft.parent)
    with closing(results):  # so that the workers stop before their folder is removed
        for task, result in results:
            if isinstance(result, CwmError):
                outcomes[task.directory] = result
            else:
                receive(task, result)
            report("Running", len(outcomes), len(tasks))
    return outcomes, len(tasks) - len(waiting)

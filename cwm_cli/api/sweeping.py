"""Many experiments, run side by side and compared."""

import json
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from cwm_cli.api.experiment import (
    changed,
    keep_data,
    read_source,
    settle,
    spooled_input,
    write_run,
)
from cwm_cli.api.results import SweepResult
from cwm_cli.api.settings import Plan, plan_sweep
from cwm_cli.api.workers import distribute
from cwm_cli.core.parallel import all_cores
from cwm_cli.core.search import Report, silent
from cwm_cli.data import write_tables
from cwm_cli.errors import CwmError, FitError, InputError
from cwm_cli.model import Dataset, Source, Sweep, SweepRun, fit_experiment
from cwm_cli.model.training import check_size, held_out_losses
from cwm_cli.spec import Spec, dump_spec
from cwm_cli.store.checkpoint import Checkpoints, pack
from cwm_cli.store.files import writing
from cwm_cli.store.folder import check_destination, publish, staging, write_summary
from cwm_cli.store.summary import run_summary
from cwm_cli.version import __version__


@dataclass(frozen=True)
class Task:
    directory: str
    spec: Spec
    spec_text: str
    dataset: Dataset


def sweep(
    spec: str | Path | None = None,
    clusters: Iterable[int] = (),
    order: Iterable[int] = (),
    vary: Mapping[str, Sequence[Any]] | None = None,
    set: Mapping[str, Any] | None = None,
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> SweepResult:
    """Run every combination of `clusters`, `order` and the values of `vary`'s dotted keys."""
    lists = {
        "model.clusters": np.ravel([*clusters]),
        "model.order": np.ravel([*order]),
        **(vary or {}),
    }
    varied = {key: [*map(_as_yaml, values)] for key, values in lists.items() if len(values)}
    values = {**(set or {}), **({"output.directory": out} if out else {})}
    return run_plan(plan_sweep(Path(spec) if spec else None, (), values, varied), jobs, scheduler)


def _as_yaml(value: Any) -> str:
    plain = isinstance(value, str) and value.replace("-", "").isalnum()
    return (
        value if plain else json.dumps(value, default=lambda v: getattr(v, "tolist", v.__str__)())
    )


def run_plan(
    plan: Plan, jobs: int | None = None, scheduler: str | None = None, report: Report = silent
) -> SweepResult:
    check_destination(plan.folder)
    kept = Checkpoints(plan.folder)
    with spooled_input(plan.spec) as spool:
        tasks, problems = _tasks(plan, spool)
        done = {t.directory: kept.restore(t.spec_text, t.spec, t.dataset) for t in tasks}
        waiting = [task for task in tasks if not done[task.directory]]
        report("Running", len(tasks) - len(waiting), len(tasks))
        outcomes = distribute(_perform, waiting, jobs or all_cores(), scheduler)
        for count, (task, outcome) in enumerate(outcomes, len(tasks) - len(waiting) + 1):
            if isinstance(outcome, CwmError):
                problems[task.directory] = outcome
            else:
                kept.keep(task.spec_text, outcome)
                done[task.directory] = kept.restore(task.spec_text, task.spec, task.dataset)
            report("Running", count, len(tasks))
        if not any(done.values()):
            raise next(iter(problems.values()))
        runs = [
            _describe(each.values, each.directory, done.get(each.directory), problems)
            for each in plan.settings
        ]
        result = Sweep(plan.spec, tuple(runs[0].values), _with_best(runs))
        with staging(plan.folder) as draft:
            for task in tasks:
                if done[task.directory]:
                    kept.copy(task.spec_text, draft / task.directory)
            report("Drawing", 0, None)
            _write_comparison(result, draft)
            keep_data(tasks[0].spec, spool, plan.folder, draft)
            summary = write_summary(draft, _summary(result))
            previous = publish(draft, plan.folder)
    kept.clear()
    failed = sum(not isinstance(problem, InputError) for problem in problems.values())
    return SweepResult(plan.folder, summary, previous, result, len(tasks) - len(waiting), failed)


def _tasks(plan: Plan, spool: Path | None) -> tuple[list[Task], dict[str, CwmError]]:
    """The possible runs, which share their data where they can, and why the others are not."""
    tasks, problems = [], dict[str, CwmError]()
    sources: dict[str, tuple[Source, str]] = {}
    settled: dict[str, tuple[Spec, Dataset]] = {}
    for setting in plan.settings:
        try:
            if isinstance(spec := setting.spec, str):
                raise InputError(spec)
            data = repr((spec.data, spec.seed))
            if data not in sources:
                sources[data] = read_source(spec, spool)
            sizeless = repr(changed(spec, "model", clusters=1, order=1))
            if sizeless not in settled:
                settled[sizeless] = settle(spec, *sources[data], plan.folder)
            folder = plan.folder / setting.directory
            saved, dataset = settled[sizeless]
            spec = changed(saved, "output", directory=folder).model_copy(
                update={"model": spec.model}
            )
            check_size(spec, dataset)
            tasks.append(Task(setting.directory, spec, dump_spec(spec, folder), dataset))
        except InputError as error:
            problems[setting.directory] = error
    return tasks, problems


def _perform(task: Task, jobs: int) -> dict[str, bytes] | CwmError:
    try:
        fit = fit_experiment(task.spec, task.dataset, jobs)
        try:
            losses = held_out_losses(fit, jobs)
            holdout = float(losses.mean()), float(losses.std() / np.sqrt(len(losses)))
        except (FitError, InputError):  # a fold has too few rows for this size
            holdout = None
        with writing(task.spec.output.directory), tempfile.TemporaryDirectory() as name:
            write_run(fit, Path(name), task.spec_text)
            write_summary(Path(name), run_summary(fit))
            return pack(
                Path(name), fit, holdout if holdout and np.isfinite(holdout).all() else None
            )
    except CwmError as error:
        return error


def _describe(
    values: dict[str, str], directory: str, done: Any, problems: dict[str, CwmError]
) -> SweepRun:
    if not done:
        reason = problems.get(directory, "Its saved model could not be read back.")
        return SweepRun(values, directory, " ".join(str(reason).split()))
    fit, holdout = done
    return SweepRun(values, directory, "ok", fit, *(holdout or ()))


def _with_best(runs: list[SweepRun]) -> list[SweepRun]:
    """Scores compare only on the same rows of the same data, and not densities with chances."""
    rivals: dict[object, list[SweepRun]] = {}
    for run in runs:
        if run.fit and run.holdout_nll is not None:
            scored = run.fit.holdout or run.fit.train
            key = run.fit.spec.data.sha256, hash(scored.y.tobytes()), run.fit.model.discrete
            rivals.setdefault(key, []).append(run)
    winners = [
        min(group, key=lambda run: run.holdout_nll or 0).directory for group in rivals.values()
    ]
    return [replace(run, best=run.directory in winners) for run in runs]


def _write_comparison(result: Sweep, folder: Path) -> None:
    write_tables([pl.DataFrame(result.rows(), infer_schema_length=None)], folder / "sweep.csv")
    if result.spec.output.formats:
        from cwm_cli.render import draw_sweep

        draw_sweep(result, folder)


def _summary(result: Sweep) -> dict[str, Any]:
    return {
        "name": result.spec.name,
        "version": __version__,
        "seed": result.spec.seed,
        "varied": result.keys,
        "best": [run.directory for run in result.runs if run.best],
        "runs": result.rows(),
    }

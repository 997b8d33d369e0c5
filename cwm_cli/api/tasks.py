"""One run of a sweep: prepared here, and performed wherever there is a core for it."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cwm_cli.api.experiment import changed, read_source, settle, write_run
from cwm_cli.api.settings import Plan
from cwm_cli.core.parallel import using_cores
from cwm_cli.errors import CwmError, FitError, InputError
from cwm_cli.model import Dataset, Fit, Source, fit_experiment
from cwm_cli.model.training import check_size, held_out_losses
from cwm_cli.spec import Spec, dump_spec
from cwm_cli.store.checkpoint import Holdout, pack
from cwm_cli.store.files import writing
from cwm_cli.store.folder import write_summary
from cwm_cli.store.summary import run_summary


@dataclass(frozen=True)
class Task:
    directory: str
    spec: Spec
    spec_text: str
    dataset: Dataset


def prepare_tasks(plan: Plan, spool: Path | None) -> tuple[list[Task], dict[str, CwmError]]:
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
            saved, dataset = settled[sizeless]
            folder = plan.folder / setting.directory
            spec = changed(saved, "model", clusters=spec.model.clusters, order=spec.model.order)
            spec = changed(spec, "output", directory=folder)
            check_size(spec, dataset)
            tasks.append(Task(setting.directory, spec, dump_spec(spec, folder), dataset))
        except InputError as error:
            problems[setting.directory] = error
    return tasks, problems


def perform(task: Task, jobs: int = 1, scratch: Path | None = None) -> bytes | CwmError:
    """The finished run as an archive, or why it failed."""
    try:
        with (
            using_cores(jobs),
            writing(task.spec.output.directory),
            tempfile.TemporaryDirectory(dir=scratch) as name,
        ):
            fit, folder = fit_experiment(task.spec, task.dataset), Path(name)
            write_run(fit, folder, task.spec_text)
            write_summary(folder, run_summary(fit))
            return pack(folder, fit, _holdout(fit))
    except MemoryError:
        return FitError("Out of memory.")
    except CwmError as error:
        return error


def _holdout(fit: Fit) -> Holdout:
    try:
        losses = held_out_losses(fit)
    except (FitError, InputError):  # a fold has too few rows for this size
        return None, None
    if not np.isfinite(losses).all():
        return None, None
    return float(losses.mean()), float(losses.std() / np.sqrt(len(losses)))

"""A sweep's finished runs, side by side."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from cwm_cli.api.results import sweep_table
from cwm_cli.api.settings import Plan, Setting
from cwm_cli.data import write_tables
from cwm_cli.errors import CwmError
from cwm_cli.model import Fit, Sweep, SweepRun
from cwm_cli.store.checkpoint import Holdout
from cwm_cli.store.folder import write_summary
from cwm_cli.store.summary import sweep_summary

Outcome = tuple[Fit, Holdout] | CwmError


def compare(plan: Plan, outcomes: Mapping[str, Outcome]) -> Sweep:
    """`outcomes` has an entry for each setting's directory."""
    runs = [_describe(setting, outcomes[setting.directory]) for setting in plan.settings]
    winners = _winners(runs)
    runs = [replace(run, best=run.directory in winners) for run in runs]
    return Sweep(plan.spec, tuple(runs[0].values), runs)


def write_comparison(sweep: Sweep, folder: Path) -> dict[str, Any]:
    """Write the sweep's own files, and return its summary."""
    write_tables([sweep_table(sweep)], folder / "sweep.csv")
    if sweep.spec.output.formats:
        from cwm_cli.render import draw_sweep

        draw_sweep(sweep, folder)
    return write_summary(folder, sweep_summary(sweep))


def _describe(setting: Setting, outcome: Outcome) -> SweepRun:
    if isinstance(outcome, CwmError):
        return SweepRun(setting.values, setting.directory, " ".join(str(outcome).split()))
    fit, holdout = outcome
    return SweepRun(setting.values, setting.directory, "ok", fit, *holdout)


def _winners(runs: list[SweepRun]) -> set[str]:
    """Scores compare only on the same rows of the same data, and not densities with chances."""
    rivals: dict[object, dict[str, float]] = {}
    for run in runs:
        if run.fit and run.holdout_nll is not None:
            scored = run.fit.holdout or run.fit.train
            key = run.fit.spec.data.sha256, hash(scored.y.tobytes()), run.fit.model.discrete
            rivals.setdefault(key, {})[run.directory] = run.holdout_nll
    return {min(scores, key=scores.__getitem__) for scores in rivals.values()}

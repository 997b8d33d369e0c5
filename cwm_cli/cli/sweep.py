import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cwm_cli.cli.messages import is_quiet, printable, progress, say, warn
from cwm_cli.cli.options import PATH, given, run_options
from cwm_cli.cli.summary import aligned, report_files
from cwm_cli.errors import FitError, InputError

if TYPE_CHECKING:
    from cwm_cli.api.results import SweepResult

_SHOWN = ("parameters", "log_likelihood", "aic", "bic", "holdout_nll", "holdout_se", "best")


@click.command("sweep")
@click.argument("spec", type=PATH, required=False)
@click.option("--clusters", metavar="LIST", help="Sizes to compare, such as 1,2,3,8 or 1-8.")
@click.option("--order", metavar="LIST", help="Polynomial orders to compare.")
@click.option("--vary", multiple=True, metavar="KEY=A,B", help="Any other key's values.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@run_options
def command(
    spec: Path | None,
    clusters: str | None,
    order: str | None,
    vary: tuple[str, ...],
    scheduler: str | None,
    settings: tuple[str, ...],
    out: Path | None,
    jobs: int | None,
) -> None:
    """Run an experiment in several settings and compare them. An interrupted sweep resumes.

    \b
    Examples:
      cwm sweep --clusters 1,2,3,8 --order 0,1
      cwm sweep configs/motorcycle.yaml --clusters 1-6 --vary fit.method=bayes,ml
    """
    from cwm_cli.api.settings import plan_sweep
    from cwm_cli.spec import parse_numbers, parse_variation

    sizes = given(model_clusters=clusters, model_order=order)
    varied = {key: [*map(str, parse_numbers(text))] for key, text in sizes.items()}
    for key, values in map(parse_variation, vary):
        if varied.setdefault(key, values) is not values:
            raise InputError(f"`{key}` is varied twice.")
    plan = plan_sweep(spec, settings, given(output_directory=out), varied)

    from cwm_cli.api.sweeping import run_plan

    with progress() as report:
        result = run_plan(plan, jobs, scheduler, report)
    _report(result)
    if result.failed:
        raise FitError(f"{result.failed} of {len(result.sweep.runs)} runs failed.")


def _report(result: "SweepResult") -> None:
    from cwm_cli.data import write_tables

    sweep = result.sweep
    if result.resumed:
        say(f"Resumed: {result.resumed} of {len(sweep.runs)} runs were already finished.")
    if not is_quiet() and sys.stdout.isatty():
        names = [*sweep.keys, *_SHOWN]
        rows = [[row[name] for name in names] for row in sweep.rows()]
        click.echo(printable("\n".join(aligned([names, *rows]))))
    elif not is_quiet():
        write_tables([result.table], None)
    fits = [run.fit for run in sweep.runs if run.fit]
    how = "rows outside the fit" if fits[0].holdout else "cross-validation"
    best = ", ".join(result.summary["best"]) or "none"
    say(f"Best by held-out NLL ({how}): {best}. Lower is better for NLL, AIC and BIC.")
    for note in dict.fromkeys(note for fit in fits for note in fit.notes):
        say(note)
    for warning in dict.fromkeys(warning for fit in fits for warning in fit.dataset.warnings):
        warn(warning)
    for run in sweep.runs:
        own = run.fit.warnings[len(run.fit.dataset.warnings) :] if run.fit else [run.status]
        for warning in own:
            warn(f"{run.directory}: {warning}")
    report_files(result)

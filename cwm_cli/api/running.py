"""One experiment, from a spec to its folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cwm_cli.api.experiment import (
    keep_data,
    overrides,
    read_source,
    settle,
    spooled_input,
    write_run,
)
from cwm_cli.api.results import RunResult
from cwm_cli.core.parallel import using_cores
from cwm_cli.core.search import Report, silent
from cwm_cli.model import fit_experiment
from cwm_cli.spec import Spec, dump_spec, load_spec
from cwm_cli.store.folder import check_destination, publish, staging, write_summary
from cwm_cli.store.summary import run_summary


def run(
    spec: str | Path | None = None,
    set: Mapping[str, Any] | None = None,
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
) -> RunResult:
    """Fit the spec file and write its folder. `set` overrides keys: `{"model.clusters": 3}`."""
    return run_spec(load_spec(Path(spec) if spec else None, values=overrides(set, out)), jobs)


def run_spec(spec: Spec, jobs: int | None = None, report: Report = silent) -> RunResult:
    folder = spec.output.directory
    check_destination(folder)
    with spooled_input(spec) as spool, using_cores(jobs):
        report("Reading", 0, None)
        spec, dataset = settle(spec, *read_source(spec, spool), folder)
        fit = fit_experiment(spec, dataset, report=report)
        with staging(folder) as draft:
            write_run(fit, draft, dump_spec(spec, folder), report)
            keep_data(spec.data.file, spool, folder, draft)
            summary = write_summary(draft, run_summary(fit))
            return RunResult(folder, summary, publish(draft, folder), fit)

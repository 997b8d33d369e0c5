from pathlib import Path

import click

from cwm_cli.cli.options import PATH, given, run_options
from cwm_cli.cli.summary import run_and_report


@click.command("run")
@click.argument("spec", type=PATH)
@run_options
def command(spec: Path, settings: tuple[str, ...], out: Path | None, jobs: int | None) -> None:
    """Fit a YAML experiment; write its animations, traces and model.

    \b
    Examples:
      cwm run configs/linear-3.yaml
      cwm run configs/linear-3.yaml --set fit.method=classic
    """
    from cwm_cli.spec import load_spec

    run_and_report(load_spec(spec, settings, given(output_directory=out)), jobs)

from pathlib import Path

import click

from cwm_cli.cli import options
from cwm_cli.cli.tables import write


@click.command("forecast")
@options.model_argument
@click.argument("data", type=options.PATH, required=False)
@click.option("--steps", type=click.IntRange(1, 10_000), required=True, help="How far to go.")
@options.level_option
@options.seed_option
@options.file_options
@options.table_option
@options.jobs_option
@options.quiet_option
def command(
    model_path: Path,
    data: Path | None,
    steps: int,
    level: float,
    seed: int,
    out: Path | None,
    jobs: int | None,
    **reading: str | None,
) -> None:
    """Continue a series from the end of DATA, or of the series that was fitted.

    If the model has other inputs, end DATA with their future values and an empty target.

    \b
    Examples:
      cwm forecast outputs/sunspots --steps 20
      cwm forecast outputs/sunspots latest.csv --steps 5 --level 0.8
    """
    from cwm_cli import load
    from cwm_cli.api.applying import DataFile

    model = load(model_path, jobs=jobs)
    table = DataFile(data, **reading).whole(model.schema.needs) if data else None
    write([model.forecast(steps, table, seed).table(level)], out, model_path, data)

from pathlib import Path

import click

from cwm_cli.cli import options
from cwm_cli.cli.tables import write


@click.command("sample")
@options.model_argument
@click.argument("data", type=options.PATH, required=False)
@click.option("--count", type=click.IntRange(1, 10_000_000), required=True, help="Draws to make.")
@options.seed_option
@options.file_options
@options.table_option
@options.jobs_option
@options.quiet_option
def command(
    model_path: Path,
    data: Path | None,
    count: int,
    seed: int,
    out: Path | None,
    jobs: int | None,
    **reading: str | None,
) -> None:
    """Draw inputs and targets from a model, or targets for each row of DATA.

    \b
    Examples:
      cwm sample outputs/lab --count 1000
      cwm sample outputs/lab new.csv --count 100 --out draws.csv
    """
    from cwm_cli import load
    from cwm_cli.api.applying import DataFile, sample_file, sample_model

    model = load(model_path, jobs=jobs)
    if data:
        write(sample_file(model, DataFile(data, **reading), count, seed), out, model_path, data)
    else:
        write(sample_model(model, count, seed), out, model_path, None)

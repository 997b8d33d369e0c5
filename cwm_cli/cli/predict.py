from pathlib import Path

import click

from cwm_cli.cli import options
from cwm_cli.cli.tables import write


def _probabilities(context: click.Context, option: click.Parameter, text: str) -> list[float]:
    parts = text.split(",") if text else []
    return list(dict.fromkeys(options.PROBABILITY(part, option, context) for part in parts))


@click.command("predict")
@options.model_argument
@click.argument("data", type=options.PATH)
@options.level_option
@click.option("--quantiles", metavar="P,Q", callback=_probabilities, help="More quantiles to give.")
@options.file_options
@options.table_option
@options.jobs_option
@options.quiet_option
def command(
    model_path: Path,
    data: Path,
    level: float,
    quantiles: list[float],
    out: Path | None,
    jobs: int | None,
    **reading: str | None,
) -> None:
    """Predict each row of DATA, with an error band.

    MODEL is a model.json, its run's folder, or a sweep's folder. DATA may be -, standard input.

    \b
    Examples:
      cwm predict outputs/lab new.csv
      cwm predict outputs/lab new.csv --level 0.95 --quantiles 0.5 --out predictions.parquet
    """
    from cwm_cli import load
    from cwm_cli.api.applying import DataFile, predict_file

    frames = predict_file(load(model_path, jobs=jobs), DataFile(data, **reading), level, quantiles)
    write(frames, out, model_path, data)

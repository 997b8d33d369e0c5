from pathlib import Path

import click

from cwm_cli.cli import options


@click.command("score")
@options.model_argument
@click.argument("data", type=options.PATH)
@options.level_option
@options.file_options
@options.jobs_option
@options.quiet_option
def command(
    model_path: Path, data: Path, level: float, jobs: int | None, **reading: str | None
) -> None:
    """Score a model on rows with a known target, as JSON.

    Lower is better for nll, rmse and crps; coverage should be close to the level.

    \b
    Examples:
      cwm score outputs/lab test.csv
    """
    from cwm_cli import load
    from cwm_cli.api.applying import DataFile, score_file
    from cwm_cli.store.files import json_text

    scores = score_file(load(model_path, jobs=jobs), DataFile(data, **reading), level)
    click.echo(json_text(scores), nl=False)

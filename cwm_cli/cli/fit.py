from pathlib import Path

import click

from cwm_cli.cli.options import PATH, file_options, given, run_options
from cwm_cli.cli.summary import run_and_report


@click.command("fit")
@click.argument("data", type=PATH)
@click.option("--target", metavar="COLUMN", help="The column to predict.")
@click.option("--inputs", metavar="A,B", help="The columns to predict from.  [default: the rest]")
@click.option("--clusters", metavar="N", help="The number of clusters.  [default: auto]")
@click.option("--order", metavar="N", help="The local polynomials' degree, or auto.  [default: 1]")
@click.option("--lags", metavar="N", help="Predict a series from its past: a count, list or auto.")
@click.option("--ensemble", is_flag=True, default=None, help="Stack many models to predict best.")
@file_options
@run_options
def command(
    data: Path,
    inputs: str | None,
    lags: str | None,
    settings: tuple[str, ...],
    out: Path | None,
    jobs: int | None,
    **keys: str | bool | None,
) -> None:
    """Fit a data file, with no spec. DATA is text, xlsx or Parquet, or - for standard input.

    \b
    Examples:
      cwm fit lab.xlsx --target yield
      cwm fit lab.csv --target yield --inputs dose,temperature --ensemble
      cwm fit sunspots.csv --target sunspots --lags 9
    """
    import csv

    from cwm_cli.spec import load_spec, parse_numbers

    values = given(
        data_file=data,
        data_inputs=inputs and next(csv.reader([inputs], skipinitialspace=True)),
        data_lags=parse_numbers(lags) if lags and set(lags) & set(",-[") else lags,
        **{f"data_{key}": keys.pop(key) for key in ("target", "sheet", "decimal")},
        **{f"model_{key}": value for key, value in keys.items()},
        output_directory=out,
    )
    run_and_report(load_spec(None, settings, values), jobs)

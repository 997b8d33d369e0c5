"""Arguments and options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
PATH = click.Path(path_type=Path, readable=False, allow_dash=True)
PROBABILITY: click.ParamType = click.FloatRange(0, 1, min_open=True, max_open=True)


def _together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _remember_quiet(context: click.Context, _: click.Parameter, quiet: bool) -> None:
    context.meta["quiet"] = quiet or context.meta.get("quiet", False)


def given(**values: Any) -> dict[str, Any]:
    """The options that were used, under their dotted keys: `data_file` is `data.file`."""
    return {key.replace("_", ".", 1): value for key, value in values.items() if value is not None}


quiet_option = click.option(
    "-q",
    "--quiet",
    is_flag=True,
    expose_value=False,
    callback=_remember_quiet,
    help="Show only problems.",
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 256), help="Cores to use.  [default: all]"
)
run_options = _together(
    click.option(
        "--set", "settings", multiple=True, metavar="KEY=VALUE", help="Set a key of the spec."
    ),
    click.option("--out", type=PATH, metavar="DIR", help="The folder to write."),
    jobs_option,
    quiet_option,
)
model_argument = click.argument("model_path", metavar="MODEL", type=PATH)
file_options = _together(
    click.option("--sheet", help="A workbook's sheet, by name or position."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if unclear."),
)
level_option = click.option(
    "--level", type=PROBABILITY, default=0.9, show_default=True, help="The band's probability."
)
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="The random seed."
)
table_option = click.option(
    "--out", type=PATH, metavar="FILE", help="A .csv or .parquet file.  [default: standard output]"
)

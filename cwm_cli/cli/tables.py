"""What the commands that apply a saved model share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from cwm_cli.cli.messages import say, short_path

if TYPE_CHECKING:
    import polars as pl


def write(
    frames: "Iterable[pl.DataFrame]", out: Path | None, model: Path, data: Path | None
) -> None:
    from cwm_cli.api.applying import check_output
    from cwm_cli.data import write_tables
    from cwm_cli.store.model_file import model_path

    out = None if out == Path("-") else out
    check_output(out, model_path(model), data)
    write_tables(frames, out)
    if out:
        say(f"Wrote {short_path(out)}")

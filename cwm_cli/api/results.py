"""What `run` and `sweep` return. In a notebook, each shows its animation."""

import base64
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from cwm_cli.errors import FitError
from cwm_cli.model import Fit, Model, Sweep


def sweep_table(sweep: Sweep) -> pl.DataFrame:
    """A varied key whose values are all whole numbers is a column of numbers."""
    table = pl.DataFrame(sweep.rows(), infer_schema_length=None)
    whole = [key for key in sweep.keys if table[key].str.contains(r"^[0-9]{1,18}$").all()]
    return table.cast(dict.fromkeys(whole, pl.Int64))


@dataclass(frozen=True, repr=False)
class Result:
    """`summary` is the content of summary.json; `previous` is where an earlier run was moved."""

    directory: Path
    summary: dict[str, Any]
    previous: Path | None

    def _repr_html_(self) -> str | None:
        for pattern in ("*.gif", "*.png"):
            for path in self.directory.glob(pattern):
                data = base64.b64encode(path.read_bytes()).decode()
                return f'<img alt="The fit" src="data:image/{path.suffix[1:]};base64,{data}">'
        return None


@dataclass(frozen=True, repr=False)
class RunResult(Result):
    fit: Fit

    @property
    def model(self) -> Model:
        return self.fit.model

    def __repr__(self) -> str:
        return f"Run({self.model!r}, in {self.directory})"


@dataclass(frozen=True, repr=False)
class SweepResult(Result):
    sweep: Sweep
    resumed: int  # runs that an interrupted sweep had already finished
    failed: int  # runs that were possible, but whose fit or files failed

    @property
    def table(self) -> pl.DataFrame:
        """The content of sweep.csv."""
        return sweep_table(self.sweep)

    @property
    def model(self) -> Model:
        """The model with the best held-out score."""
        best = [run.fit for run in self.sweep.runs if run.best and run.fit]
        if len(best) != 1:
            raise FitError("This sweep has no single best run; choose one from `sweep.runs`.")
        return best[0].model

    def __repr__(self) -> str:
        return f"Sweep(in {self.directory})\n{self.table}"

"""Several fits, compared."""

from dataclasses import dataclass

from cwm_cli.model.fit import Fit
from cwm_cli.spec import Spec


@dataclass(frozen=True)
class SweepRun:
    """`status` is `ok` or the reason why there is no fit; `best` is among runs on the same data."""

    values: dict[str, str]
    directory: str
    status: str
    fit: Fit | None = None
    holdout_nll: float | None = None
    holdout_se: float | None = None
    best: bool = False


@dataclass(frozen=True)
class Sweep:
    spec: Spec
    keys: tuple[str, ...]
    runs: list[SweepRun]

    def rows(self) -> list[dict[str, object]]:
        """The rows of `sweep.csv`."""
        return [
            {
                **run.values,
                "status": run.status,
                "parameters": run.fit and run.fit.parameter_count,
                "log_likelihood": run.fit and run.fit.log_likelihood,
                "bic": run.fit and run.fit.bic,
                "holdout_nll": run.holdout_nll,
                "best": run.best,
                "directory": run.directory if run.fit else None,
                "aic": run.fit and run.fit.aic,
                "holdout_se": run.holdout_se,
            }
            for run in self.runs
        ]

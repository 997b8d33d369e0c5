"""Cluster-weighted modelling: a whole predicted distribution for y given x.

>>> import cwm_cli as cwm
>>> model = cwm.fit(X, y, clusters=3)
>>> lower, upper = model.predict(X_new).interval(0.9)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cwm_cli.errors import CwmError, CwmWarning, FitError, InputError, WriteError
from cwm_cli.version import __version__

if TYPE_CHECKING:
    from cwm_cli.api.fitting import fit
    from cwm_cli.api.results import RunResult, SweepResult
    from cwm_cli.api.running import run
    from cwm_cli.api.sweeping import sweep
    from cwm_cli.model import Fit, Forecast, Model, Prediction
    from cwm_cli.store.model_file import load, save

__all__ = [
    "CwmError",
    "CwmWarning",
    "Fit",
    "FitError",
    "Forecast",
    "InputError",
    "Model",
    "Prediction",
    "RunResult",
    "SweepResult",
    "WriteError",
    "__version__",
    "fit",
    "load",
    "run",
    "save",
    "sweep",
]

# Imported on first use, so that `cwm --help` does not wait for NumPy.
_HOMES = {
    "fit": "api.fitting",
    "run": "api.running",
    "sweep": "api.sweeping",
    **dict.fromkeys(("load", "save"), "store.model_file"),
    **dict.fromkeys(("RunResult", "SweepResult"), "api.results"),
    **dict.fromkeys(("Fit", "Forecast", "Model", "Prediction"), "model"),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

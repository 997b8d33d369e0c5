"""Columns become arrays through a Schema; a Model is a schema and a predictor."""

from cwm_cli.model.dataset import Dataset, prepare
from cwm_cli.model.fit import Fit
from cwm_cli.model.forecast import Forecast
from cwm_cli.model.model import Model
from cwm_cli.model.observations import Observations
from cwm_cli.model.prediction import Prediction
from cwm_cli.model.schema import Schema, Series
from cwm_cli.model.source import Source, load_source
from cwm_cli.model.sweep import Sweep, SweepRun
from cwm_cli.model.training import fit_experiment
from cwm_cli.model.variable import Variable

__all__ = [
    "Dataset",
    "Fit",
    "Forecast",
    "Model",
    "Observations",
    "Prediction",
    "Schema",
    "Series",
    "Source",
    "Sweep",
    "SweepRun",
    "Variable",
    "fit_experiment",
    "load_source",
    "prepare",
]

"""From YAML, `--set` options and Python values to one checked, immutable spec."""

from cwm_cli.spec.dump import dump_spec
from cwm_cli.spec.keys import DataSpec, FitSpec, ModelSpec, OutputSpec, Spec, json_schema
from cwm_cli.spec.load import load_spec
from cwm_cli.spec.names import (
    COVARIANCES,
    FAMILIES,
    FAMILY_LINKS,
    FORMATS,
    GENERATORS,
    LINKS,
    METHODS,
    SERIES_GENERATORS,
)
from cwm_cli.spec.options import parse_numbers, parse_variation
from cwm_cli.spec.wording import suggest

__all__ = [
    "COVARIANCES",
    "FAMILIES",
    "FAMILY_LINKS",
    "FORMATS",
    "GENERATORS",
    "LINKS",
    "METHODS",
    "SERIES_GENERATORS",
    "DataSpec",
    "FitSpec",
    "ModelSpec",
    "OutputSpec",
    "Spec",
    "dump_spec",
    "json_schema",
    "load_spec",
    "parse_numbers",
    "parse_variation",
    "suggest",
]

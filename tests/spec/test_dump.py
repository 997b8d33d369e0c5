import json
from pathlib import Path

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cwm_cli.spec import GENERATORS, dump_spec, json_schema, load_spec
from cwm_cli.spec.keys import DEFAULTS

DOCS = Path(__file__).parents[2] / "docs"


def reloaded(spec, folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "spec.yaml").write_text(dump_spec(spec, folder), encoding="utf-8")
    return load_spec(folder / "spec.yaml")


@pytest.mark.parametrize(
    "text",
    [
        *(f"data: {{generator: {name}}}" for name in GENERATORS),
        "name: 2e05\ndata: {file: a.csv, target: NO, inputs: [on, 'null', 010], decimal: ','}",
        "data: {formula: x1 * x2, noise: abs(x1), range: [1e-7, 1e22]}\noutput: {formats: []}",
        "data: {file: '-', lags: [1, 12], difference: false}\nmodel: {ensemble: true}",
        "fit: {method: classic, centers: [-1, 1], iterations: 5}",
    ],
)
def test_a_saved_spec_loads_to_the_same_spec(load, text):
    spec = load(text)
    assert reloaded(spec, spec.output.directory) == spec


def test_a_saved_spec_has_defaults_and_relative_paths(load):
    spec = load("name: 2e05\ndata: {file: a.csv, target: NO}")
    saved = yaml.safe_load(dump_spec(spec, spec.output.directory))
    assert (saved["data"]["file"], saved["output"]["directory"]) == ("../../configs/a.csv", ".")
    assert (saved["name"], saved["data"]["target"], saved["fit"]["restarts"]) == ("2e05", "NO", 8)


@settings(derandomize=True, deadline=None, max_examples=50, database=None)
@given(st.text(min_size=1))
@example("~")
def test_any_column_name_survives_saving(tmp_path_factory, name):
    spec = load_spec(values={"data.inputs": [name], "model.input_types": {name: "none"}})
    assert reloaded(spec, tmp_path_factory.getbasetemp() / "saved") == spec


def test_the_published_schema_is_current():
    """docs/spec.md has the command that regenerates it."""
    assert json.loads((DOCS / "spec.schema.json").read_text()) == json_schema()


def test_every_key_is_documented():
    manual = (DOCS / "spec.md").read_text(encoding="utf-8")
    assert [key for key in DEFAULTS if f"| `{key}` |" not in manual] == []

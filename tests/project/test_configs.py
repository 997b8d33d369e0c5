import json
from pathlib import Path

import pytest

from cwm_cli.api.examples import example_names

TEXTBOOK = {
    **{"constant-1": 30, "constant-2": 30, "constant-3": 50, "constant-8": 80},
    **{"linear-1": 30, "linear-2": 50, "linear-3": 50, "linear-8": 80},
}
FEW_TRACES = "--set output.trace_rows=5"


@pytest.mark.parametrize("name", example_names())
def test_every_example_runs_from_anywhere(cwm, name):
    Path("example.yaml").write_text(cwm(f"init {name}").stdout)
    cwm(f"run example.yaml --set fit.iterations=2 {FEW_TRACES}")
    assert Path("outputs/example/model.json").exists()


@pytest.mark.parametrize("name", TEXTBOOK)
def test_the_textbook_experiments_run_by_the_classic_recipe(cwm, checkout, name):
    spec = checkout / f"configs/{name}.yaml"
    cwm(f"run '{spec}' --set fit.method=classic {FEW_TRACES}")
    summary = json.loads(Path("outputs", name, "summary.json").read_text())
    kind, clusters = name.split("-")
    expected = {"clusters": int(clusters), "order": int(kind == "linear"), "method": "classic"}
    assert summary.items() >= (expected | {"iterations": TEXTBOOK[name]}).items()

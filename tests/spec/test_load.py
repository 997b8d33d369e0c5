import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pydantic import ValidationError

from cwm_cli.errors import InputError
from cwm_cli.spec import load_spec


def test_an_empty_spec_is_the_tanh_experiment(load, tmp_path):
    spec = load("")
    assert (spec.name, spec.data.generator, spec.data.samples) == ("demo", "tanh", 100)
    assert (spec.data.range, spec.data.noise) == ((-5, 5), 0.25)
    assert (spec.model.clusters, spec.model.order, spec.fit.restarts) == ("auto", 1, 8)
    assert spec.output.directory == tmp_path / "outputs" / "demo"
    with pytest.raises(ValidationError):
        spec.model.order = 2


def test_scalars_are_typed_by_their_keys(load):
    spec = load(
        "name: 2e05\nseed: 010\ndata: {noise: 1e-3, samples: 1e3, target: NO, inputs: [on]}"
    )
    assert (spec.name, spec.seed, spec.data.noise, spec.data.samples) == ("2e05", 10, 0.001, 1000)
    assert (spec.data.target, spec.data.inputs) == ("NO", ("on",))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_byte_order_marks(load, encoding):
    assert load("name: été\r\nseed: 3\r\n".encode(encoding)).name == "été"


def test_every_mistake_is_reported_with_its_line(refusal):
    text = "seed: x\nmodel:\n  cluster: 3\n  covariance: full\nfit:\n  method: classic\n"
    first, second, third, fourth = refusal(text, "output.level=90").splitlines()
    assert first.startswith(f"{Path('configs/demo.yaml')}, line 1: seed: must be a whole number")
    assert "line 3: model.cluster: unknown key. Did you mean `clusters`?" in second
    assert "line 4: model.covariance: must be diagonal" in third
    assert "line 6" in third
    assert fourth.startswith("--set output.level: must be a number above 0 and below 1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model:\n  clusters: 1:8", "cwm sweep --clusters 1-8"),
        ("model:\n  order: 1\n  order: 2", "line 3: model.order: is also set on line 2"),
        ("fit: {}\nseed: 1\nfit: {}", "line 3: fit: is also set on line 1"),
        ("model:\n input_types:\n  a: none\n  a: poisson", "line 4: model.input_types.a: is also"),
        ("clusters: 3", "Did you mean `model.clusters`?"),
        ("model: {family: Poison}", "Did you mean `poisson`?"),
        ("model: {input_types: {a: binomial}}", "binomial(N)"),
        ("model: 3", "must hold keys and values"),
        ("data: {samples: 1e12}", "50,000,000"),
        ("data: {lags: [1, 201]}", "from 1 to 200"),
        ("data: {noise: -1}", "at least 0"),
        ("data: {range: [3, 1]}", "lower number to a higher"),
        ("data: {holdout: nan}", "below 1"),
        ("model: {order: 500}", "from 0 to 10"),
        ("output: {size: [99999, 99999]}", "from 200 to 4,000"),
        ("fit: {centers: [[1], [1, 2]]}", "one number for each input"),
        ("name: ../../x", "cannot name a folder"),
        ("name: ..", "cannot name a folder"),
        ("name: !!python/name:os.getcwd", "is not allowed"),
        ("seed: 1\n---\nseed: 2", "one YAML document"),
        ("data:\n\tsamples: 5", "line 2: this is not valid YAML"),
        ("x,y\n1,2\n", "cwm fit"),
        (b"seed: 1\nname: \xe9t\xe9\n", "line 2: this is not plain text"),
        pytest.param("name: " + "[" * 500, "at most 10 levels", id="deep"),
        pytest.param("#" * 1_000_001, "at most 1,000,000 bytes", id="long"),
        ('data: {formula: __import__("os")}', "`__import__` cannot be called"),
        ("data: {formula: x.real}", "`x.real` is not allowed"),
        ("data: {formula: x^2}", "`x**2`"),
        ("data: {formula: sine(x)}", "Did you mean `sin`?"),
        ("data: {formula: x + x2}", "not both"),
        ("data: {formula: 2x}", "is not a formula"),
        ("data: {formula: min(x)}", "takes 2"),
        pytest.param("data: {formula: " + "-" * 900 + "x}", "at most 100", id="nested"),
    ],
)
def test_refusals_name_the_cause(refusal, text, message):
    assert message in refusal(text)


def test_aliases_work_but_cannot_explode(load, refusal):
    assert load("data: {inputs: &a [p, q], log: *a}").data.log == ("p", "q")
    levels = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12)]
    assert "at most 100,000 values" in refusal("\n".join(["a0: &a0 x", *levels]))


def test_values_win_over_settings_which_win_over_the_file(load):
    text = "seed: 1\nmodel: {order: 0, clusters: 2, input_types: {a: none}}\ndata: {holdout: 0.5}"
    settings = ["seed=2", "model.order=2", "data.holdout=", "model.input_types.b.c=poisson"]
    spec = load(text, *settings, seed=np.int64(3), **{"model.clusters": None})
    assert (spec.seed, spec.model.order, spec.model.clusters, spec.data.holdout) == (3, 2, 2, 0)
    assert spec.model.input_types == {"a": "none", "b.c": "poisson"}


def test_python_values():
    spec = load_spec(values={"fit.centers": np.eye(2), "data.lags": range(3, 0, -1)})
    assert (spec.fit.centers, spec.data.lags) == (((1, 0), (0, 1)), (1, 2, 3))
    with pytest.raises(InputError, match=r"^model\.clusters: must be"):
        load_spec(values={"model.clusters": True})


def test_paths_are_relative_to_where_they_were_written(load, tmp_path):
    text = "data: {file: a.csv}\noutput: {directory: ../out}"
    assert load(text).data.file == tmp_path / "configs" / "a.csv"
    assert load(text).output.directory == tmp_path / "out"
    assert load(text, "data.file=b.csv").data.file == tmp_path / "b.csv"
    assert load(text, "data.file=-").data.file == Path("-")


@pytest.mark.parametrize(
    ("setting", "name"),
    [
        ("data.file=in/lab.csv.gz", "lab"),
        ("data.file=-", "stdin"),
        ("data.file=...csv", "_"),
        ("data.formula=x", "formula"),
        ("data.generator=fan", "fan"),
    ],
)
def test_default_names(setting, name):
    assert load_spec(None, [setting]).output.directory == Path.cwd() / "outputs" / name


def test_a_missing_spec(tmp_path):
    with pytest.raises(InputError, match=r"none\.yaml: cannot read the spec"):
        load_spec(tmp_path / "none.yaml")


def test_checking_a_spec_imports_nothing_heavy():
    code = (
        "import sys, cwm_cli.spec as spec; spec.load_spec(None, ['data.formula=sin(x)']);"
        "sys.exit(bool({'numpy', 'polars'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

import json
import random
import warnings
from contextlib import suppress

import numpy as np
import polars as pl
import pytest

import cwm_cli as cwm
from cwm_cli.store.model_file import model_json, parse_model

ODD_VALUES = [
    *(None, True, False, "", "x", "gaussian", "none", "category", "time", "month", "poisson"),
    *(0, 1, 2, -1, 0.5, 999, 10**9, 10**400, 1e-320, 1e300, -1e300, float("nan"), float("inf")),
    *([], [0], [[]], ["a"], [1, 1, 1], {}, {"a": 1}),
]


def test_a_loaded_model_predicts_exactly_as_the_fitted_one(model, rows, tmp_path):
    cwm.save(model, tmp_path / "model.json")
    loaded = cwm.load(tmp_path)
    assert loaded.predict(rows).table().equals(model.predict(rows).table())
    assert loaded.score(rows) == model.score(rows)
    draws = [each.predict(rows).sample(3, seed=1) for each in (loaded, model)]
    assert np.array_equal(*draws, equal_nan=True)
    if model.schema.series:
        assert loaded.forecast(3).table().equals(model.forecast(3).table())
    assert model_json(loaded) == model_json(model)


def mutate(tree, rng):
    """Replace, drop or repeat one entry, anywhere."""
    places, pending = [], [tree]
    for node in pending:
        keys = list(node) if isinstance(node, dict) else range(min(len(node), 2))
        places += [(node, key) for key in keys]
        pending += [node[key] for key in keys if isinstance(node[key], dict | list)]
    node, key = rng.choice(places)
    if rng.random() < 0.85:
        node[key] = rng.choice(ODD_VALUES)
    elif isinstance(node, list) and rng.random() < 0.5:
        node.append(node[key])
    else:
        del node[key]
    return key


def test_a_damaged_model_is_refused_or_usable(model, rows):
    text, rng, refused = model_json(model), random.Random(0), 0
    for _ in range(100):
        tree = json.loads(text)
        mutate(tree, rng)
        with warnings.catch_warnings(action="ignore"):  # a huge number is valid, and overflows
            try:
                loaded = parse_model(tree, "model.json")
            except cwm.InputError:
                refused += 1
                continue
            with suppress(cwm.InputError):
                loaded.predict(rows.head(5)).table()
            with suppress(cwm.InputError):
                loaded.forecast(2, paths=5).table() if loaded.schema.series else loaded.sample(2)
    assert refused > 50


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'{"format": 2}', "newer cwm"),
        (b'{"format": 1}', "damaged"),
        (b'{"format": 1', "not JSON"),
        (b"\xff\x00\x80", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[]", "not a cwm model"),
    ],
    ids=range(6),
)
def test_a_foreign_file_gets_a_clear_error(tmp_path, content, words):
    (tmp_path / "model.json").write_bytes(content)
    with pytest.raises(cwm.InputError, match=words):
        cwm.load(tmp_path / "model.json")


def test_the_saved_fixture_still_predicts_the_same(checkout):
    expected = pl.read_csv(checkout / "tests/fixtures/predictions.csv")
    found = cwm.load(checkout / "tests/fixtures/model.json").predict(expected).table()
    for column in found:
        assert column.to_list() == pytest.approx(expected[column.name].to_list(), rel=1e-7)


def test_the_saved_spec_still_runs_on_the_same_data(checkout, tmp_path):
    result = cwm.run(checkout / "tests/fixtures/spec.yaml", out=tmp_path / "run", jobs=1)
    assert not any("changed" in warning for warning in result.summary["warnings"])
    assert result.model.schema == cwm.load(checkout / "tests/fixtures/model.json").schema


def test_every_field_of_the_format_is_documented(model, checkout):
    fields = set()
    json.loads(model_json(model), object_hook=fields.update)
    manual = (checkout / "docs/outputs.md").read_text()
    assert {field for field in fields if f"`{field}`" not in manual} == set()

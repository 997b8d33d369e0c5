import hashlib

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from cwm_cli.data import as_table, default_inputs, fingerprint
from cwm_cli.errors import InputError


@pytest.mark.parametrize(
    ("data", "names", "columns"),
    [
        ([1, 2], None, ["x"]),
        (np.ones((2, 2)), None, ["x1", "x2"]),
        ([[1, "a"], [2, "b"]], ["p", "q"], ["p", "q"]),
        (pd.DataFrame([[1, 2], [3, 4]]), None, ["x1", "x2"]),
        (pd.DataFrame({"b": [1, 2], "a": [3, 4]}), ["a", "b"], ["b", "a"]),
        (pd.Series([1, 2], name="a"), None, ["a"]),
        (pl.Series([1, 2]), ["y"], ["y"]),
        (pl.DataFrame({"a": [1, 2]}), None, ["a"]),
    ],
)
def test_names(data, names, columns):
    table = as_table(data, names)
    assert (table.columns, len(table), table.numbers(columns[0])[0]) == (columns, 2, 1)


def test_pandas_types_and_missing_values():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None], dtype="Int64"),
            "span": pd.to_timedelta(["1s", None]),
            "naive": pd.to_datetime(["1970-01-01 00:00:01", None]),
            "zoned": pd.to_datetime(["1970-01-01 01:00:01+01:00", None]),
            "class": pd.Categorical(["a", None]),
            "string": pd.array(["a", pd.NA], dtype="string"),
            "object": ["a", np.nan],
        }
    )
    table = as_table(frame)
    assert list(map(table.kind, table.columns)) == ["number"] * 2 + ["time"] * 2 + ["text"] * 3
    for values in (*map(table.numbers, ["count", "span"]), *map(table.times, ["naive", "zoned"])):
        assert_array_equal(values, [1, np.nan])
    for name in ("class", "string", "object"):
        assert table.labels(name).to_list() == ["a", None]


def test_masked_cells_are_missing():
    assert_array_equal(as_table(np.ma.array([1, 2], mask=[0, 1])).numbers("x"), [1, np.nan])


@pytest.mark.parametrize(
    "data", [3, "lab.csv", {}, [[1, 2], [3]], np.ones((2, 2, 2)), [1j], {"a": [1], "b": [1, 2]}]
)
def test_data_that_is_no_table(data):
    with pytest.raises(InputError):
        as_table(data)


def test_adding_a_column():
    table = as_table([1, 2])
    assert table.with_column("y", np.array([[3], [4]])).numbers("y").tolist() == [3, 4]
    with pytest.raises(InputError, match="has 1 values, but the data has 2 rows"):
        table.with_column("y", [3])


def test_fingerprints(save):
    assert fingerprint(save("x\n1\n")) == hashlib.sha256(b"x\n1\n").hexdigest()
    tables = [{"a": [1, 2]}, {"a": [2, 1]}, {"b": [1, 2]}, {"a": ["p", "qr"]}, {"a": ["pq", "r"]}]
    prints = [fingerprint(as_table(table)) for table in tables]
    assert len(set(prints)) == len(tables)
    assert fingerprint(as_table(pd.DataFrame(tables[0]))) == prints[0]


def test_default_inputs():
    rng, count = np.random.default_rng(0), np.arange(1, 201)
    kept = {
        "day": count,
        "acid": rng.normal(size=200),
        "n": count * 2,
        "site": ["a", "b"] * 100,
        "date": count.astype("datetime64[D]").astype(str),
        "mass": ["12 kg", *map(str, count[1:])],
    }
    left_out = {
        "Unnamed: 0": (count - 1, "a row counter"),
        "Row": (np.delete(np.arange(201), 7), "a row counter"),
        "SampleID": (rng.permutation(200) * 13, "an identifier"),
        "tube": ([f"S{n}" for n in count], "no value repeats"),
        "remark": ([f"seen {n % 150}" for n in count], "too many different values (150)"),
        "notes": (["late", "wet", "wet"] + [""] * 197, "filled in 3 of 200 rows"),
        "batch": ([7] * 200, "constant"),
        "spare": ([None] * 200, "empty"),
    }
    columns = kept | {name: cells for name, (cells, _) in left_out.items()} | {"y": count}
    inputs, reasons = default_inputs(as_table(columns), ["Y"])
    assert (inputs, list(reasons)) == (list(kept), list(left_out))
    assert all(reason in reasons[name] for name, (_, reason) in left_out.items())

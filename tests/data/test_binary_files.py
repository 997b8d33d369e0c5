import datetime as dt
import gzip
import io
import zipfile

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from cwm_cli.data import limits, parquet, read_table, stream_tables
from cwm_cli.errors import InputError

ROWS = [
    [],
    [None, "Trial 7"],
    [None, "day", "dose", "yield"],
    [None, dt.date(1970, 1, 2), 1.234, 1],
    [None, dt.datetime(1970, 1, 3, 12), "2,5", "#DIV/0!"],
    [None, dt.date(1970, 1, 4), 1234, 3],
]


def test_a_workbook(read, workbook):
    table = read(workbook(Data=ROWS))
    assert table.columns == ["day", "dose", "yield"]
    assert (table.times("day") / 86400).tolist() == [1, 2.5, 3]
    assert table.numbers("dose").tolist() == [1.234, 2.5, 1234]
    with pytest.raises(InputError, match="row 5, column `yield`: `#DIV/0!`"):
        table.numbers("yield")


def test_choosing_a_sheet(read, workbook):
    book = workbook(Empty=[], Notes=[["Read me"], ["please"]], Old=[["a"], [1]], Data=ROWS)
    assert read(book).source == "lab.csv, sheet `Old`"
    assert read(book, "yield").has("yield")
    assert read(book, sheet="data").has("yield")
    assert read(book, "yield", sheet="3").columns == ["a"]
    with pytest.raises(InputError, match="Did you mean `Data`"):
        read(book, sheet="Dta")
    with pytest.raises(InputError, match="not a workbook"):
        read("x\n1\n", sheet="Data")


def test_a_far_flung_cell_is_refused_before_it_fills_memory(read, workbook):
    original, changed = zipfile.ZipFile(io.BytesIO(workbook(Data=ROWS))), io.BytesIO()
    with zipfile.ZipFile(changed, "w") as archive:
        for name in original.namelist():
            archive.writestr(name, original.read(name).replace(b'r="D6"', b'r="AZ500000"'))
    with pytest.raises(InputError, match="limit of 20,000,000 cells"):
        read(changed.getvalue())


@pytest.fixture
def parquet_file(tmp_path):
    path = tmp_path / "data [1].parquet"
    frame = pl.DataFrame({"x": np.arange(250.0), "y": [None, 1.5] * 125, "g": ["a", "b"] * 125})
    frame.write_parquet(path, row_group_size=60)
    return path


@pytest.mark.parametrize("large_rows", [1, 1000])
def test_parquet_numbers_are_not_copied(parquet_file, monkeypatch, large_rows):
    monkeypatch.setattr(parquet, "_LARGE_ROWS", large_rows)
    table = read_table(parquet_file)
    assert np.shares_memory(table.numbers("x"), table.numbers("x"))
    assert_array_equal(table.numbers("x"), np.arange(250))
    assert_array_equal(table.numbers("y"), [np.nan, 1.5] * 125)


def test_parquet_streams_past_the_limit_on_whole_tables(parquet_file, monkeypatch):
    monkeypatch.setattr(parquet, "BATCH_ROWS", 100)
    monkeypatch.setattr(limits, "MAX_ROWS", 200)
    tables = list(stream_tables(parquet_file))
    assert [table.first_row for table in tables] == [1, 101, 201]
    assert tables[2].place(4) == "data [1].parquet, row 205"
    with pytest.raises(InputError, match="limit of 200 rows"):
        read_table(parquet_file)


def test_content_decides_the_format(read, parquet_file):
    assert len(read(gzip.compress(parquet_file.read_bytes()))) == 250


def test_truncated_files(read, workbook, parquet_file):
    for content in (workbook(Data=ROWS), parquet_file.read_bytes()):
        with pytest.raises(InputError, match="is a damaged"):
            read(content[:-100])

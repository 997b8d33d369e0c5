import datetime as dt
import errno
import io
import sys

import numpy as np
import polars as pl
import pytest

from cwm_cli.data import read_table, write_tables
from cwm_cli.errors import InputError, WriteError


def test_csv_cells(capsys):
    frame = pl.DataFrame(
        {"x": [0.1 + 0.2, np.nan], "ok": [True, False], "at": [dt.datetime(2020, 4, 3, 1), None]}
    )
    write_tables([frame[:1], frame[1:]], None)
    assert capsys.readouterr().out == (
        "x,ok,at\n0.30000000000000004,true,2020-04-03T01:00:00\n,false,\n"
    )


def test_formulas_stay_text_and_read_back(tmp_path):
    cells = ["=1+1", "@x", "+x", "-x", "-3.5", "<script>"]
    write_tables([pl.DataFrame({"=a": cells, "$a_b$": range(6)})], out := tmp_path / "out.csv")
    first_cells = [line.split(",")[0] for line in out.read_text().splitlines()]
    assert first_cells == ["'=a", "'=1+1", "'@x", "'+x", "'-x", "-3.5", "<script>"]
    table = read_table(out)
    assert (table.columns, table.labels("=a").to_list()) == (["=a", "$a_b$"], cells)


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_names_that_polars_takes_for_patterns(read, tmp_path, name):
    write_tables([read("^a$,*\n1,2\n3,4\n").clean_frame()], tmp_path / name)
    table = read_table(tmp_path / name)
    assert (table.numbers("^a$").tolist(), table.numbers("*").tolist()) == ([1, 3], [2, 4])


def test_parquet_types_hold_for_all_batches(tmp_path):
    first = {"whole": ["1"], "real": ["1"], "text": ["1"], "code": ["007"], "late": ["NA"]}
    second = {"whole": ["2"], "real": ["0.4"], "text": ["a"], "code": ["8"], "late": ["2.5"]}
    write_tables(map(pl.DataFrame, [first, second]), out := tmp_path / "new" / "out.parquet")
    assert pl.read_parquet(out).rows() == [(1, 1.0, "1", "007", None), (2, 0.4, "a", "8", 2.5)]
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.ENOSPC, "No space"), WriteError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failure_leaves_the_earlier_file(save, name, failure, raised):
    def frames():
        yield pl.DataFrame({"x": [1]})
        raise failure

    out = save("earlier", name)
    with pytest.raises(raised):
        write_tables(frames(), out)
    assert (out.read_text(), list(out.parent.iterdir())) == ("earlier", [out])


def test_a_closed_pipe_is_left_to_the_command(monkeypatch):
    class Closed(io.StringIO):
        def write(self, text):
            raise BrokenPipeError

    monkeypatch.setattr(sys, "stdout", Closed())
    with pytest.raises(BrokenPipeError):
        write_tables([pl.DataFrame({"x": [1]})], None)


def test_csv_is_not_passed_off_as_a_workbook(tmp_path):
    with pytest.raises(InputError, match=r"not \.xlsx"):
        write_tables([pl.DataFrame({"x": [1]})], tmp_path / "out.xlsx")

import csv
import gzip
import io
import pickle
import random
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from cwm_cli.data import limits, read_table, stream_tables
from cwm_cli.errors import InputError

CLEAN = "dose,site,yield\n1.5,Genève,-2\n1234.25,Zürich,0.4\n3,Genève,7\n4,Köln,1\n"
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED_FORMS = {
    "clean": CLEAN,
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands spaces": EUROPEAN.replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("1234.25", '"1,234.25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": "  " + CLEAN.replace(",", "   \t"),
    "numpy": "# made today\n# " + CLEAN.replace(",", " ") + "# the end\n",
    "comments": "# a, b, c\n" + CLEAN.replace("3,G", '# a 5" gap\n3,G'),
    "markdown": f"{HEADER}\n---,---,---\n{BODY}".replace(",", " | "),
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "title": "Trial 7; spring, 2020\n\n" + CLEAN,
    "padded title": "Trial 7,,\n,,\n" + CLEAN,
    "details": "Operator,Kim\nSamples,4\n" + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "group names": "Inputs,,Result\n" + CLEAN,
    "units": f"{HEADER}\nmg,,%\n{BODY}",
    "no units": f"{HEADER}\n-,,-\n{BODY}",
    "blank rows": CLEAN.replace("\n", "\n \n") + ",,\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators below": HEADER + "\n" + BODY.replace("\n", ",,,\n"),
    "padded names": " DOSE , Site,Yield \n" + BODY,
    "quotes": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.split()),
    "typographic minus": CLEAN.replace("-", "−"),
}


@pytest.mark.parametrize("names", [(), ("yield",)])
@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_saved_form_reads_alike(read, form, names):
    table = read(SAVED_FORMS[form], *names)
    assert [name.lower() for name in table.columns] == ["dose", "site", "yield"]
    assert table.numbers("dose").tolist() == [1.5, 1234.25, 3, 4]
    assert table.numbers("yield").tolist() == [-2, 0.4, 7, 1]
    assert table.labels("site").to_list() == ["Genève", "Zürich", "Genève", "Köln"]


@pytest.mark.parametrize("word", ["µg", "°C", "€", "é", "Größe", "±½", "naïve – “x”"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_in_a_file_of_numbers(read, word, encoding):
    assert read(f"x,{word}\n".encode(encoding) + b"1.5,2\n" * 300).columns[1] == word


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("1,2\n3,4\n", ["column_1", "column_2"]),
        (",x,x\n0,1,2\n", ["unnamed_1", "x", "x_3"]),
        ('"x" "y"\n"1" 5 2\n"2" 3 4\n', ["unnamed_1", "x", "y"]),
        ("air temperature\n1,5\n2,5\n", ["air temperature"]),
        ("y;2020\nNA;a\n1;b\n2;c\n", ["y", "2020"]),
        ("a,b\nu,v\nw,z\n", ["a", "b"]),
        ('"dose\n(mg)",y\n1,2\n', ["dose (mg)", "y"]),
    ],
)
def test_column_names(read, content, columns):
    assert read(content).columns == columns


def test_expected_names_may_be_numbers(read):
    assert read("400,410\n1,2\n3,4\n", "410").numbers("400").tolist() == [1, 3]


def test_a_blank_line_in_a_lone_column_is_a_missing_value(read, small_blocks):
    table = read("y\n" + "1\n" * 40 + "\n" * 300 + "2\n" + "\n" * 300)
    assert_array_equal(table.numbers("y"), [1] * 40 + [np.nan] * 300 + [2])


@pytest.mark.parametrize("first", ["n.d.,n.d.", "12 kg,3", "about 1,about 2"])
def test_a_spoilt_first_row_is_not_taken_for_a_header(read, first):
    with pytest.raises(InputError, match="line 2, column `x`"):
        read(f"x,y\n{first}\n1,2\n3,4\n5,7\n").numbers("x")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,2\n3,4,5\n6,7\n8,9\n", "line 3: the row has more cells"),
        ("x,y\n1,2\n3,4,,,5\n6,7\n8,9\n", "line 3: the row has more cells"),
        ("x y z\n1 2 3\n4 5\n6 7 8\n", "line 3: the row has fewer cells"),
        ('x,y\n1,2\n3,"4\n5,6\n', 'line 3: a cell opens with "'),
        ("x,y,y\n1,2,3\n", "several columns called `y`"),
        (b"x,y\n\0\1\2", "line 2: this is not text"),
        (b"\xd0\xcf\x11\xe0", "old or password-protected workbook"),
        (gzip.compress(b"x,y\n1,2\n", mtime=0)[:-6], "cannot be read"),
        pytest.param("a," * 6000 + "y\n", "limit of 5,000 columns", id="wide"),
        pytest.param("x,y\n" + "1" * 6_000_000, "limit of 1,000,000 characters", id="long"),
    ],
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, "y")


def test_a_wrong_path_gets_a_suggestion(save):
    with pytest.raises(InputError, match=r"Did you mean `lab\.csv`"):
        read_table(save(CLEAN).with_name("lba.csv"))


def test_size_limits(read, monkeypatch):
    with pytest.raises(InputError, match="expands more than the limit"):
        read(gzip.compress(b"x,y\n" + (b"1," + b"a" * 998 + b"\n") * 30_000))
    monkeypatch.setattr(limits, "MAX_ROWS", 3)
    with pytest.raises(InputError, match="limit of 3 rows"):
        read(CLEAN)


def test_a_late_change_of_encoding_is_refused(read, small_blocks):
    with pytest.raises(InputError, match="Save the file as UTF-8"):
        read(("x,y\n" + "1,a\n" * 9000 + "2,é\n").encode("cp1252"))


@pytest.mark.parametrize("padding", range(3))
def test_a_character_may_straddle_the_sniffed_head(read, small_blocks, padding):
    table = read("x" * padding + "x,y\n" + "1,日本語\n" * 100)
    assert table.labels("y").unique().to_list() == ["日本語"]


def test_batches_agree_with_the_csv_module_on_cells_and_lines(save, small_blocks):
    rng = random.Random(0)
    notes = ["a", "b", "c", "d", '5" nail', '"a,b"', '"two\nlines"', '"say ""hi"""', ' "p,q"', "#1"]
    content = "x,p,q\n" + "".join(
        f"{n},{rng.choice(notes[: n // 20 + 1])},{rng.choice(notes[: n // 20 + 1])}\n"
        + "\n" * (n % 17 == 0)
        for n in range(300)
    )
    tables = list(stream_tables(save(content)))
    expected = [row for row in csv.reader(io.StringIO(content), skipinitialspace=True) if row]
    assert len(tables) > 10
    assert pl.concat(table.frame for table in tables).rows() == list(map(tuple, expected[1:]))
    lines = content.split("\n")
    for table in tables:
        assert table.numbers("x")[0] == table.first_row - 1
        last = int(table.place(len(table) - 1).removeprefix("lab.csv, line "))
        assert lines[last - 1].startswith(f"{table.frame['x'][-1]},")
    whole = pickle.loads(pickle.dumps(read_table(save(content))))
    assert (whole.first_row, whole.place(299)) == (1, tables[-1].place(len(tables[-1]) - 1))


def test_a_header_alone_streams_as_one_empty_table(save):
    [table] = stream_tables(save("x,y\n"))
    assert (table.columns, table.numbers("x").size) == (["x", "y"], 0)


def test_standard_input_needs_no_workbook_library():
    code = (
        "import sys; from cwm_cli.data import read_table;"
        "print(read_table('-').numbers('yield').sum(), 'python_calamine' in sys.modules)"
    )
    packed = gzip.compress(CLEAN.encode())
    result = subprocess.run([sys.executable, "-c", code], input=packed, capture_output=True)
    assert result.stdout.split() == [b"6.4", b"False"]

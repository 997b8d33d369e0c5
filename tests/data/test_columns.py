import datetime as dt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from cwm_cli.data import as_table
from cwm_cli.errors import InputError


def column(*cells):
    return as_table({"c": list(cells)})


def test_missing_numbers(read):
    table = read("x,y\n1,\n2,NA\n3,NaN\n4, n/a \n5,#N/A\n6,-\n7,8\n")
    assert_array_equal(table.numbers("y"), [np.nan] * 6 + [8])


def test_a_late_fraction_keeps_its_value(read):
    assert read("x,y\n" + "1,2\n" * 30_000 + "1,0.4\n").numbers("y")[-1] == 0.4


@pytest.mark.parametrize("cell", ["12 kg", "inf", "1e999", "#DIV/0!", "(4)", "10²", "1 2", "1.2.3"])
def test_a_bad_number_is_named_with_its_line(read, cell):
    table = read(f"Title\n\nx,y\n1,2\n\n2,3\n3,{cell}\n4,5\n5,6\n")
    assert table.kind("Y") == "number"
    with pytest.raises(InputError) as caught:
        table.numbers("Y")
    assert str(caught.value).startswith(f"lab.csv, line 7, column `y`: `{cell}` is not a")


def test_an_ambiguous_mark_is_settled_by_the_file_or_the_user(read):
    ambiguous = "x;y\n1,234;1\n2,345;2\n"
    with pytest.raises(InputError, match=r"line 2, column `x`: `1,234`.*data\.decimal"):
        read(ambiguous).numbers("x")
    assert read(ambiguous, decimal=",").numbers("x")[0] == 1.234
    assert read(ambiguous, decimal=".").numbers("x")[0] == 1234
    assert read(ambiguous + "3;0,5\n").numbers("x")[0] == 1.234
    assert read(ambiguous + "3;0.5\n").numbers("x")[0] == 1234
    assert read("x;y\n1.234;0,5\n").numbers("x")[0] == 1234
    assert read('x,codes\n1.234,"1,2"\n').numbers("x")[0] == 1.234
    with pytest.raises(InputError, match="one decimal mark"):
        column("1,5", "1.5", "1,234").numbers("c")


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.lists(st.floats(-1e12, 1e12), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_grouped_numbers(values, marks):
    cells = [f"{value:,.2f}".translate(str.maketrans(",.", marks)) for value in values]
    assert column(*cells).numbers("c").tolist() == [float(f"{value:.2f}") for value in values]


@pytest.mark.parametrize(
    ("cell", "iso"),
    [
        ("2020-04-23", "2020-04-23"),
        ("1700-04-23 10:30:15.5", "1700-04-23T10:30:15.5"),
        ("2020-04-23T10:30Z", "2020-04-23T10:30"),
        ("2020-04-23T10:30:00-05:30", "2020-04-23T16:00"),
        ("1949-02", "1949-02-01"),
        ("Feb 1949", "1949-02-01"),
        ("2020/4/3", "2020-04-03"),
        ("03.04.2020", "2020-04-03"),
        ("23/04/2020", "2020-04-23"),
        ("4/23/2020 12:05 AM", "2020-04-23T00:05"),
        ("4/23/98 1:05 pm", "1998-04-23T13:05"),
        ("3-Apr-20", "2020-04-03"),
        ("April 3, 2020", "2020-04-03"),
    ],
)
def test_dates(cell, iso):
    table = column(cell, "NA")
    assert table.kind("c") == "time"
    expected = dt.datetime.fromisoformat(iso + "T00:00" * ("T" not in iso) + "Z").timestamp()
    assert_array_equal(table.times("c"), [expected, np.nan])


def test_one_date_settles_the_order_of_the_others():
    assert np.diff(column("03/04/2020", "13/04/2020").times("c")) == 10 * 86400
    assert np.diff(column("03/04/2020", "03/14/2020").times("c")) == 10 * 86400


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/01/2020", "03/04/2020"], "row 2, column `c`: `03/04/2020` could have the day or"),
        (["13/04/2020", "14/04/2020", "04/15/2020"], "row 3, column `c`: `04/15/2020` is not"),
        (["2020-01-01", "2020-01-02", "2020-02-30"], "row 3, column `c`: `2020-02-30` is not"),
        (["13/04/55"], "is not a date"),
    ],
)
def test_doubtful_dates_are_refused(cells, message):
    assert column(*cells).kind("c") == "time"
    with pytest.raises(InputError, match=message):
        column(*cells).times("c")


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["", "NA"], "empty"),
        ([np.nan], "empty"),
        ([True, False], "text"),
        (["10 mg", "20 mg"] * 9, "text"),
        ([f"{n}.5 kg" for n in range(20)], "number"),
        (["n.d."] * 30 + [str(n) for n in range(20)], "number"),
        ([f"{n}.01.2020" for n in range(10, 30)], "time"),
    ],
)
def test_kinds(cells, kind):
    assert column(*cells).kind("c") == kind


def test_labels():
    code = "12345678901234567891"
    labels = column(" a ", "None", "NA", "", "1", "1.0", "2.50", "TRUE", "-", code).labels("c")
    assert labels.to_list() == ["a", "None", None, None, "1", "1", "2.5", "true", "-", code]
    assert column(1.0, 2.5, np.nan).labels("c").to_list() == ["1", "2.5", None]
    assert column(None, None).labels("c").to_list() == [None, None]


def test_finding_columns():
    table = as_table({"Yield": [1], "t": [1], "T": [2], "Dose (mg/kg)": [3]})
    assert (table.find(" yield"), table.find("T"), table.has("yeild")) == ("Yield", "T", False)
    for wrong, right in [("yeild", "Yield"), ("dose", "Dose")]:
        with pytest.raises(InputError, match=f"Did you mean `{right}"):
            table.find(wrong)
    with pytest.raises(InputError, match="could be any of `t`, `T`"):
        table.find("t ")


def test_passed_through_cells_get_decimal_points(read):
    frame = read("x;id;note\n1.234,5;007;a, b\n2.000;008;1,5 kg\n-0,5;009;\n").clean_frame()
    assert frame.rows() == [
        ("1234.5", "007", "a, b"),
        ("2000", "008", "1,5 kg"),
        ("-0.5", "009", None),
    ]

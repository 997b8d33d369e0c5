"""Files as people save them, through the commands."""

import gzip
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

FIT = "fit lab.csv --target gain --clusters 1"
VARIANTS = {
    "semicolons": lambda text: text.replace(",", ";").replace(".", ",").encode(),
    "tabs": lambda text: text.replace(",", "\t").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252 title": lambda text: f"Résumé at 20 °C\n\n{text}".encode("cp1252"),
    "blank rows": lambda text: text.replace("\n", "\r\n\r\n").encode(),
    "trailing separators": lambda text: text.replace("\n", ",\n").encode(),
    "padded names": lambda text: text.replace("dose,heat,gain", " Dose , HEAT, Gain ").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def summary():
    return json.loads(Path("outputs/lab/summary.json").read_text())


def with_cells(table, name, cells):
    column = table[name].cast(pl.String).scatter(list(cells), list(cells.values()))
    table.with_columns(column).write_csv("lab.csv", quote_style="never")


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_gives_the_same_fit_and_score(cwm, lab, variant):
    cwm(FIT)
    clean = summary()["log_likelihood"], cwm("score outputs/lab lab.csv").stdout
    Path("lab.csv").write_bytes(VARIANTS[variant](lab.write_csv()))
    score = cwm("score outputs/lab lab.csv").stdout
    cwm(FIT)
    assert (summary()["log_likelihood"], score) == clean


def test_a_chosen_sheet_and_parquet_give_the_same_fit(cwm, lab):
    import pandas as pd

    with pd.ExcelWriter("lab.xlsx") as workbook:
        for name, rows in {"trial": lab.head(9), "full": lab}.items():
            pd.DataFrame(rows.to_dict(as_series=False)).to_excel(workbook, sheet_name=name)
    lab.write_parquet("lab.parquet")
    found = set()
    for data in ("lab.csv", "lab.xlsx --sheet full", "lab.parquet"):
        cwm(FIT.replace("lab.csv", data))
        found.add(summary()["log_likelihood"])
    assert len(found) == 1


def test_missing_cells_are_counted_and_keep_their_row_numbers(cwm, lab):
    with_cells(lab, "dose", {0: "", 2: "NA", 3: "NaN"})
    assert "Left out 3 rows with no `dose`" in cwm(FIT).stderr
    assert (summary()["rows"], summary()["rows_left_out"]) == (57, 3)
    assert pl.read_csv("outputs/lab/assignments.csv")["row"][:2].to_list() == [2, 5]


@pytest.mark.parametrize("column", ["dose", "gain"])
@pytest.mark.parametrize("cell", ["12 kg", "inf"])
def test_a_bad_number_is_refused_with_its_place(cwm, lab, column, cell):
    with_cells(lab, column, {5: cell})
    message = cwm(FIT, status=2).stderr
    assert all(words in message for words in ("line 7", column, cell))


def test_a_totals_row_is_refused(cwm, lab):
    pl.concat([lab, lab.sum()]).write_csv("lab.csv", float_precision=2)
    message = cwm(FIT, status=2).stderr
    assert "line 62" in message
    assert "total" in message


def test_ambiguous_dates_are_refused(cwm, lab):
    days = [f"{1 + i % 12:02}/{1 + i // 12:02}/2020" for i in range(60)]
    lab.with_columns(when=pl.Series(days)).write_csv("lab.csv")
    message = cwm(FIT, status=2).stderr
    assert all(words in message for words in ("line", "when", "month"))


def test_a_fraction_after_many_whole_numbers_is_kept(cwm, cwm_table, lab):
    cwm(f"{FIT} --inputs dose")
    late = cwm("predict outputs/lab -", stdin="dose\n" + "1\n" * 30_000 + "0.4\n").stdout
    alone = cwm_table("predict outputs/lab -", stdin="dose\n0.4\n")
    assert [*map(float, late.splitlines()[-1].split(",")[:2])] == pytest.approx(alone.row(0)[:2])


def test_counters_identifiers_and_notes_are_not_inputs(cwm, lab):
    extra = {
        "row": np.arange(1, 61),
        "sample": pl.Series([f"S{i:03}" for i in range(60)]),
        "notes": pl.Series(["spilt", *[None] * 59]),
    }
    lab.with_columns(**extra).write_csv("lab.csv")
    message = cwm(FIT).stderr
    assert (summary()["inputs"], summary()["rows"]) == (["dose", "heat"], 60)
    assert all(f"column `{name}`" in message for name in extra)


def test_columns_named_like_ours_survive(cwm, cwm_table, lab):
    lab.rename({"dose": "forecast", "heat": "row"}).write_csv("lab.csv")
    cwm(FIT)
    trace = pl.read_csv("outputs/lab/forecast.csv").filter(iteration=0)
    assert trace["row"].to_list() == list(range(1, 61))
    assert trace["data_row"].to_list() == lab["heat"].to_list()
    for table in (trace, cwm_table("predict outputs/lab lab.csv")):
        assert table["data_forecast"].to_list() == lab["dose"].to_list()
        assert table["forecast"].to_list() != lab["dose"].to_list()


def test_odd_names_stay_text(cwm, lab):
    odd = lab.rename({"dose": "<script>alert", "heat": "=1+1", "gain": "$a_b$"})
    odd.write_csv("lab.csv")
    cwm(f"{FIT} --target $a_b$ --set output.formats=html --set fit.iterations=1")
    assert "<script>alert" not in Path("outputs/lab/report.html").read_text()
    header = cwm("predict outputs/lab lab.csv").stdout.splitlines()[0]
    assert header.startswith("<script>alert,'=1+1,$a_b$,")

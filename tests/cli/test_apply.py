"""predict, score, sample and forecast."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import cwm_cli

RESULTS = ["forecast", "error_variance", "error_sd", "lower", "upper", "cluster", "extrapolating"]


@pytest.fixture
def model(cwm, lab):
    cwm("fit lab.csv --target gain --clusters 2 --out run")
    return cwm_cli.load("run")


def test_predict_keeps_every_row_in_its_place(cwm_table, model):
    rows = "note,heat,dose\na,20,5\nb,,5\nc,20,9000000\n"
    table = cwm_table("predict run/model.json - --level 0.8 --quantiles 0.1,0.5", stdin=rows)
    assert table.columns == ["note", "heat", "dose", *RESULTS, "q0.1", "q0.5"]
    assert table["extrapolating"].to_list() == [False, None, True]
    assert set(table.row(1)[3:]) == {None}
    assert table["lower"][0] == pytest.approx(table["q0.1"][0])
    assert table["forecast"][0] == pytest.approx(model.predict([[5, 20]]).mean[0])


def test_predict_writes_parquet(cwm, lab, model):
    assert cwm("predict run lab.csv --out out.parquet").stdout == ""
    table = pl.read_parquet("out.parquet")
    assert table[lab.columns].equals(lab)
    assert np.array_equal(table["forecast"], model.predict(lab).mean)


def test_score_agrees_with_the_predictions(cwm, lab, model):
    scores = json.loads(cwm("score run lab.csv --level 0.5").stdout)
    prediction, y = model.predict(lab), lab["gain"].to_numpy()
    lower, upper = prediction.interval(0.5)
    assert scores == pytest.approx(
        {
            "rows": 60,
            "nll": -prediction.logpdf(y).mean(),
            "rmse": np.sqrt(((prediction.mean - y) ** 2).mean()),
            "crps": prediction.crps(y).mean(),
            "level": 0.5,
            "coverage": ((lower <= y) & (y <= upper)).mean(),
        }
    )


def test_samples_follow_the_model_and_the_seed(cwm_table, lab, model):
    draws = cwm_table("sample run --count 4000")
    assert draws.mean().row(0) == pytest.approx(lab.mean().row(0), rel=0.05)
    assert draws.equals(cwm_table("sample run --count 4000 --seed 0"))
    assert not draws.equals(cwm_table("sample run --count 4000 --seed 1"))
    each = cwm_table("sample run - --count 500", stdin="dose,heat\n2,20\n5,20\n")
    assert each["row"].to_list() == [1] * 500 + [2] * 500
    means = each["gain"].to_numpy().reshape(2, 500).mean(axis=1)
    assert means == pytest.approx(model.predict([[2, 20], [5, 20]]).mean, abs=0.1)


def test_classes_have_probabilities_and_no_bands(cwm, cwm_table, lab):
    grade = np.where(lab["gain"] > 4, "high", "low")
    lab.with_columns(gain=grade, site=pl.Series(["a", "b"] * 30)).write_csv("lab.csv")
    cwm("fit lab.csv --target gain --clusters 2")
    table = cwm_table("predict outputs/lab -", stdin="dose,heat,site\n1.5,20,a\n5,20,new\n")
    assert table["forecast"].to_list() == ["high", "low"]
    assert (table["p_high"] + table["p_low"]).to_list() == pytest.approx([1, 1])
    assert table["lower"].null_count() == 2
    assert table["extrapolating"].to_list() == [False, True]


def test_forecast_continues_the_calendar(cwm, cwm_table, lab):
    months = np.arange("2020-01", "2025-01", dtype="datetime64[M]").astype("datetime64[D]")
    series = lab.select("gain", month=months)
    series.write_csv("lab.csv")
    cwm("fit lab.csv --target gain --lags 2 --clusters 1")
    table = cwm_table("forecast outputs/lab --steps 2")
    assert ",".join(table.columns) == "step,month,forecast,error_sd,lower,upper,extrapolating"
    assert table["month"].to_list() == ["2025-01-01", "2025-02-01"]
    assert table.equals(cwm_table("forecast outputs/lab lab.csv --steps 2"))
    earlier = cwm_table("forecast outputs/lab - --steps 1", stdin=series.head(12).write_csv())
    assert earlier["month"].to_list() == ["2021-01-01"]
    unknown = cwm_table("predict outputs/lab lab.csv")["forecast"].is_null()
    assert unknown.arg_true().to_list() == [0, 1]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("predict nowhere lab.csv", "nowhere"),
        ("predict lab.csv run", "not JSON"),
        ("predict run short.csv", "heat"),
        ("predict run lab.csv --level 90", "--level"),
        ("predict run lab.csv --quantiles 0.5,x", "--quantiles"),
        ("score run short.csv", "gain"),
        ("forecast run --steps 3", "--lags"),
    ],
)
def test_bad_input_is_refused(cwm, model, line, words):
    Path("short.csv").write_text("dose\n1\n")
    result = cwm(line, status=2)
    assert words in result.stderr
    assert result.stdout == ""

"""A run's files and columns, and repeating it."""

import json
import os
import threading
from pathlib import Path

import polars as pl
import pytest

HEADERS = {
    "forecast.csv": "iteration,row,dose,heat,gain,forecast,error_variance,error_sd,lower,upper",
    "clusters.csv": "iteration,row,cluster,density,gate,responsibility",
    "assignments.csv": "row,cluster,responsibility",
    "parameters.csv": "iteration,cluster,parameter,value",
    "convergence.csv": "iteration,objective,log_likelihood",
    "coefficients.csv": "cluster,term,value,standard_error",
}
SUMMARY_KEYS = {
    *("name", "version", "seed", "data_sha256", "inputs", "rows", "rows_left_out", "clusters"),
    *("order", "parameters", "iterations", "converged", "log_likelihood", "aic", "bic"),
    *("warnings", "files"),
}
FIT = "fit lab.csv --target gain --clusters 2"


def summary(name):
    return json.loads(Path("outputs", name, "summary.json").read_text())


def test_a_folder_has_the_documented_files_and_columns(cwm, lab, contents):
    pictures = "--set output.formats=[gif,mp4,png,html] --set output.size=[400,400]"
    result = cwm(f"{FIT} --order 2 --set fit.iterations=2 --set data.holdout=0.2 {pictures}")
    files, facts = contents("outputs/lab"), summary("lab")
    others = {"animation.gif", "animation.mp4", "fit.png", "report.html", "model.json"}
    assert set(files) == set(facts["files"]) == {*HEADERS, *others, "summary.json", "spec.yaml"}
    assert {name: files[name].decode().splitlines()[0] for name in HEADERS} == HEADERS
    assert facts.keys() >= SUMMARY_KEYS
    assert list(facts["holdout"]) == ["rows", "nll", "rmse", "crps", "level", "coverage"]
    assert facts["rows"] + facts["holdout"]["rows"] == len(lab)
    names = set(pl.read_csv(files["parameters.csv"])["parameter"])
    assert names >= {"weight", "center[dose]", "covariance[dose,heat]", "noise_sd"}
    assert names >= {"coefficient[1]", "coefficient[dose^2]"}
    assert result.stdout == ""
    assert "from dose, heat" in result.stderr
    assert "Wrote outputs/lab" in result.stderr


@pytest.mark.parametrize("method", ["bayes", "ml", "classic"])
def test_five_iterations_end_on_the_saved_model(cwm, cwm_table, lab, method):
    cwm(f"{FIT} --set fit.iterations=5 --set fit.method={method}")
    convergence = pl.read_csv("outputs/lab/convergence.csv")
    assert convergence["iteration"].to_list() == [0, 1, 2, 3, 4, 5]
    assert convergence["log_likelihood"][-1] == pytest.approx(summary("lab")["log_likelihood"])
    last = pl.read_csv("outputs/lab/forecast.csv").filter(iteration=5)
    predicted = cwm_table("predict outputs/lab lab.csv")
    for column in ("forecast", "error_sd", "lower", "upper"):
        assert last[column].to_list() == pytest.approx(predicted[column].to_list(), rel=1e-9)


def test_clusters_are_numbered_by_their_first_centre_or_as_given(cwm, lab):
    def centres():
        table = pl.read_csv("outputs/lab/parameters.csv").filter(parameter="center[dose]")
        return table["value"].to_list()[-2:]

    cwm(FIT)
    assert centres()[0] < centres()[1]
    cwm(f"{FIT} --inputs dose --set fit.centers=[8,2]")
    assert centres()[0] > centres()[1]


def test_long_traces_are_thinned(cwm, lab):
    result = cwm(f"{FIT} --set fit.iterations=230 --set output.trace_rows=7")
    forecast = pl.read_csv("outputs/lab/forecast.csv")
    iterations = forecast["iteration"]
    assert (iterations.n_unique(), iterations.min(), iterations.max()) == (200, 0, 230)
    assert forecast["row"].n_unique() == 7
    assert len(pl.read_csv("outputs/lab/assignments.csv")) == len(lab)
    assert "7 of the 60 rows" in result.stderr


def test_eight_restarts_give_the_same_bytes_with_any_jobs(cwm, lab, contents):
    line = f"{FIT} --clusters 4 --set fit.restarts=8"
    cwm(line)
    first = contents("outputs")
    cwm(f"{line} --jobs 2")
    assert contents("outputs") == first


@pytest.mark.parametrize("options", ["", "--lags 1-2", "--inputs heat --set data.log=heat"])
def test_the_saved_spec_repeats_the_run_from_anywhere(cwm, lab, contents, monkeypatch, options):
    cwm(f"{FIT} {options}")
    first = contents("outputs")
    monkeypatch.chdir("outputs")
    assert "Warning" not in cwm("run lab/spec.yaml").stderr
    assert contents(".") == first


def test_the_saved_spec_says_when_the_data_has_changed(cwm, lab):
    cwm(FIT)
    lab.head(50).write_csv("lab.csv")
    assert "data has changed" in cwm("run outputs/lab/spec.yaml --quiet").stderr
    assert Path("outputs/.previous/lab-1/model.json").exists()


def test_standard_input_is_kept_in_the_run(cwm, lab, contents):
    data = Path("lab.csv").read_bytes()
    cwm("fit - --target gain --clusters 2", stdin=data)
    first = contents("outputs")
    assert first["stdin/data.csv"] == data
    cwm("run outputs/stdin/spec.yaml")
    assert contents("outputs") == first


def test_a_named_pipe_is_read_once_and_kept(cwm, lab):
    os.mkfifo("pipe")
    data = Path("lab.csv").read_bytes()
    threading.Thread(target=Path("pipe").absolute().write_bytes, args=[data], daemon=True).start()
    cwm("fit pipe --target gain --clusters 1")
    assert Path("outputs/pipe/data.csv").read_bytes() == data


def test_an_ensemble_has_null_for_what_it_lacks(cwm, lab):
    lab.head(20).write_csv("lab.csv")
    cwm("fit lab.csv --target gain --inputs dose --ensemble")
    lacking = {key for key in SUMMARY_KEYS if summary("lab")[key] is None}
    assert lacking >= {"clusters", "order", "parameters", "log_likelihood", "aic", "bic"}


def test_quiet_leaves_only_problems(cwm, lab):
    assert cwm(f"{FIT} --quiet").output == ""
    assert "Did you mean `gain`" in cwm(f"{FIT} --quiet --target gian", status=2).stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"{FIT} --clusters 61", "61 clusters are more than the 60 rows"),
        (f"{FIT} --clusters 1:8", "cwm sweep --clusters 1-8"),
        (f"{FIT} --set name=../../x", "name"),
        ("fit lab.csv", "target"),
        ("fit lob.csv --target gain", "lab.csv"),
        ("run missing.yaml", "missing.yaml"),
        ("init tan", "tanh"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(cwm, lab, line, words):
    assert words in cwm(line, status=2).stderr
    assert [path.name for path in Path().iterdir()] == ["lab.csv"]

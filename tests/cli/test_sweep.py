import json
from pathlib import Path

import polars as pl
import pytest

from cwm_cli.api import tasks
from cwm_cli.errors import FitError

SWEEP = "sweep --clusters 1-3 --set fit.iterations=5"


@pytest.fixture
def fits(monkeypatch):
    """The sizes that get fitted. A size in `fits.failures` raises its error instead."""

    class Sizes(list):
        def __call__(self, spec, *rest):
            if error := self.failures.pop(spec.model.clusters, None):
                raise error
            self.append(spec.model.clusters)
            return real(spec, *rest)

    real, sizes = tasks.fit_experiment, Sizes()
    sizes.failures = {}
    monkeypatch.setattr(tasks, "fit_experiment", sizes)
    return sizes


def test_a_sweep_has_the_documented_files_and_columns(cwm_table):
    pictures = "--set output.formats=[gif,mp4,png,html] --set output.size=[400,400]"
    table = cwm_table(f"sweep --clusters 1,3 --order 1 --set fit.iterations=1 {pictures}")
    folder = Path("outputs/tanh-sweep")
    assert {path.name for path in folder.iterdir()} == {
        *("clusters-1_order-1", "clusters-3_order-1", "summary.json", "report.html"),
        *(f"sweep.{suffix}" for suffix in ("csv", "png", "gif", "mp4")),
    }
    assert table.equals(pl.read_csv(folder / "sweep.csv"))
    assert table.columns[:9] == [
        *("clusters", "order", "status", "parameters", "log_likelihood", "bic", "holdout_nll"),
        *("best", "directory"),
    ]
    assert table["best"].to_list() == [False, True]
    assert [path.name for path in Path("outputs").iterdir()] == ["tanh-sweep"]
    best = cwm_table(f"sample {folder}/clusters-3_order-1 --count 3")
    assert cwm_table(f"sample {folder} --count 3").equals(best)


def test_a_runs_own_spec_repeats_it(cwm, contents):
    cwm(SWEEP)
    first = contents("outputs")
    cwm("run outputs/tanh-sweep/clusters-2/spec.yaml")
    assert contents("outputs") == first


def test_impossible_sizes_are_listed_and_the_rest_finish(cwm_table):
    table = cwm_table("sweep --clusters 1-20 --set data.samples=12 --set fit.iterations=2")
    assert table["status"][:12].to_list() == ["ok"] * 12
    assert table["status"][12:].to_list() == [
        f"{size} clusters are more than the 12 rows to fit them to." for size in range(13, 21)
    ]
    assert table["best"].sum() == 1


def test_one_size_of_piped_data_is_cross_validated(cwm, lab):
    data = Path("lab.csv").read_bytes()
    result = cwm("sweep --clusters 1 --set data.file=- --set data.target=gain", stdin=data)
    assert "(cross-validation): clusters-1" in result.stderr
    assert Path("outputs/stdin-sweep/data.csv").read_bytes() == data


def test_chosen_sizes_and_ensembles_can_be_swept(cwm_table):
    table = cwm_table("sweep --vary model.ensemble=false,true --set data.samples=20")
    assert table["status"].to_list() == ["ok", "ok"]
    assert table["bic"].is_null().to_list() == [False, True]


def test_best_compares_only_runs_on_the_same_data(cwm, cwm_table):
    table = cwm_table("sweep --clusters 1,3 --vary data.noise=0.1,0.2 --set output.directory=here")
    assert table.filter("best")["directory"].to_list() == [
        "clusters-3_noise-0.1",
        "clusters-3_noise-0.2",
    ]
    assert "no single best run" in cwm("sample here --count 1", status=2).stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", "something to vary"),
        ("--clusters 1:8", "1-4,8"),
        ("--clusters 1 --vary model.clusters=2", "varied twice"),
        ("--vary fit.method=bayes,baies", "baies"),
        ("--clusters 1-1000 --order 0,1", "limit of 1,000"),
        ("--clusters 101,102", "100 rows"),
    ],
)
def test_a_bad_sweep_is_refused(cwm, options, words):
    assert words in cwm(f"sweep {options}", status=2).stderr
    assert not Path("outputs").exists()


def test_a_failed_run_lets_the_others_finish(cwm_table, fits):
    fits.failures[1] = FitError("No start worked.")
    assert cwm_table(SWEEP, status=1)["status"].to_list() == ["No start worked.", "ok", "ok"]
    summary = json.loads(Path("outputs/tanh-sweep/summary.json").read_text())
    assert summary["best"] == ["clusters-3"]


def test_an_interrupted_sweep_resumes_to_the_same_bytes(cwm, fits, contents):
    cwm(SWEEP)
    whole = contents("outputs")
    fits.failures[3] = KeyboardInterrupt()
    cwm(SWEEP, status=130)
    fits.clear()
    assert "2 of 3 runs were already finished" in cwm(SWEEP).stderr
    assert fits == [3]
    assert contents("outputs") == whole


@pytest.mark.parametrize("change", ["data", "version", "damage"])
def test_a_stale_checkpoint_is_not_used(cwm, lab, fits, monkeypatch, change):
    line = "sweep --clusters 1,2 --set data.file=lab.csv --set data.target=gain"
    fits.failures[2] = KeyboardInterrupt()
    cwm(line, status=130)
    [kept] = Path("outputs/.lab-sweep.unfinished").iterdir()
    if change == "data":
        lab.head(50).write_csv("lab.csv")
    elif change == "version":
        monkeypatch.setattr("cwm_cli.store.checkpoint.__version__", "99")
    else:
        kept.write_bytes(kept.read_bytes().replace(b"weight", b"height"))
    cwm(line)
    assert fits == [1, 1, 2]


def test_any_number_of_jobs_gives_the_same_bytes(cwm, contents):
    cwm(SWEEP)
    alone = contents("outputs")
    cwm(f"{SWEEP} --jobs 2")
    assert contents("outputs") == alone


def test_a_dask_cluster_gives_the_same_bytes(cwm, contents):
    from distributed import LocalCluster

    cwm(SWEEP)
    alone = contents("outputs")
    local = {"host": "127.0.0.1", "protocol": "tcp://", "scheduler_port": 0, "processes": False}
    # The scheduler serves its health checks at this address even without a dashboard.
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=1, threads_per_worker=1, **local, **quiet) as cluster:
        cwm(f"{SWEEP} --scheduler {cluster.scheduler_address}")
        assert cluster.scheduler.n_tasks == 3
    assert contents("outputs") == alone

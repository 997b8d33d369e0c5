"""Nothing of a user's is lost, and no half-written result is left."""

import os
import resource
import signal
from pathlib import Path

import pytest

from cwm_cli.api import running

FIT = "fit lab.csv --target gain --clusters 2"


@pytest.fixture
def earlier(cwm, lab, contents):
    """All files, after a first run."""
    cwm(FIT)
    return contents(".")


@pytest.mark.parametrize(
    "line",
    [
        f"{FIT} --out lab.csv",
        f"{FIT} --out lab.csv/run",
        f"{FIT} --out .",
        "sweep --clusters 1 --out lab.csv",
        "fit outputs/lab/forecast.csv --target gain --inputs dose --clusters 1 --out outputs/lab",
        "predict outputs/lab lab.csv --out ./lab.csv",
        "predict outputs/lab lab.csv --out outputs/lab/model.json",
        "predict outputs/lab lab.csv --out outputs",
        "sample outputs/lab lab.csv --count 1 --out lab.csv",
    ],
)
def test_out_never_overwrites_what_is_read(cwm, earlier, contents, line):
    assert "--out" in cwm(line, status=2).stderr
    assert contents(".") == earlier


@pytest.mark.parametrize("name", ["forecast.csv", "summary.json"])
def test_a_folder_with_the_users_own_file_is_refused(cwm, lab, contents, name):
    Path("mine").mkdir()
    Path("mine", name).write_text("{}")
    assert "mine is not an earlier run" in cwm(f"{FIT} --out mine", status=2).stderr
    assert contents("mine") == {name: b"{}"}


def test_an_empty_folder_is_used(cwm, lab):
    Path("empty").mkdir()
    cwm(f"{FIT} --out empty")
    assert Path("empty/model.json").exists()
    assert not Path(".previous").exists()


def test_another_target_keeps_the_first_model(cwm, earlier):
    for number, target in enumerate(["heat", "dose"], 1):
        assert f"outputs/.previous/lab-{number}" in cwm(f"{FIT} --target {target}").stderr
    kept = Path("outputs/.previous/lab-1/model.json").read_bytes()
    assert kept == earlier["outputs/lab/model.json"]


@pytest.mark.parametrize("name", ["note.txt", "forecast.csv"])
def test_a_note_survives_a_rerun(cwm, earlier, name):
    Path("outputs/lab", name).write_text("mine")
    assert "outputs/.previous/lab-1" in cwm(FIT).stderr
    assert Path("outputs/.previous/lab-1", name).read_text() == "mine"


def test_a_rerun_inside_the_folder_says_to_enter_it_again(cwm, earlier, scratch):
    os.chdir("outputs/lab")
    result = cwm("run spec.yaml")
    os.chdir(scratch)
    assert "working directory was replaced" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interruption_leaves_the_earlier_run(cwm, earlier, contents, monkeypatch, number):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # and so does one under nohup
    monkeypatch.setattr(running, "run_summary", lambda _: signal.raise_signal(number))
    assert "Interrupted" in cwm(f"{FIT} --order 0", status=130).stderr
    assert contents(".") == earlier
    assert [path.name for path in Path("outputs").iterdir()] == ["lab"]


def test_an_encoder_error_leaves_the_earlier_run(cwm, earlier, contents, monkeypatch):
    def fail(path, pictures, **_):
        path.write_bytes(next(iter(pictures))[0].tobytes())
        raise OSError("the encoder broke")

    monkeypatch.setattr("cwm_cli.render.writers.write_mp4", fail)
    line = f"{FIT} --inputs dose --set output.formats=mp4 --set fit.iterations=1"
    assert "the encoder broke" in cwm(line, status=1).stderr
    assert contents(".") == earlier


@pytest.mark.parametrize(
    "line", [f"{FIT} --order 0", "predict outputs/lab lab.csv --out outputs/lab/forecast.csv"]
)
def test_a_full_disk_leaves_the_earlier_files(cwm, earlier, contents, monkeypatch, line):
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # a cached module would be cut short too
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
    try:
        result = cwm(line, status=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "Cannot write" in result.stderr
    assert contents(".") == earlier


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("line", ["init", "sample outputs/lab --count 1"])
def test_a_full_standard_output_is_one_plain_error(start_cwm, earlier, line):
    with Path("/dev/full").open("w") as full:
        process = start_cwm(line, stdout=full)
    [message] = process.communicate()[1].splitlines()
    assert message.startswith("Error: Cannot write")
    assert process.returncode == 1


def test_output_piped_into_head_ends_quietly(start_cwm, earlier):
    process = start_cwm("sample outputs/lab --count 50000")
    assert process.stdout.readline() == "dose,heat,gain\n"
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)


def test_two_runs_at_once_are_both_whole(start_cwm, lab, contents):
    processes = [start_cwm(f"{FIT} --order {order}") for order in (0, 1)]
    assert [process.wait() for process in processes] == [0, 0]
    shown, kept = contents("outputs/lab"), contents("outputs/.previous/lab-1")
    assert shown.keys() == kept.keys()
    assert shown["model.json"] != kept["model.json"]

"""What the tests of the commands, the API and the store share."""

import io
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

from cwm_cli.cli import main

QUICK = ["--set", "output.formats=[]", "--jobs", "1"]


def _words(line):
    """A fit gets no pictures and one core, unless the line says otherwise."""
    command, *rest = shlex.split(line)
    return [command, *QUICK, *rest] if command in ("run", "sweep", "fit") else [command, *rest]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cwm(scratch):
    """Run a command line in this process, and check its exit status."""

    def invoke(line, status=0, stdin=None):
        result = CliRunner().invoke(main, _words(line), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result

    return invoke


@pytest.fixture
def cwm_table(cwm):
    return lambda line, **options: pl.read_csv(io.BytesIO(cwm(line, **options).stdout_bytes))


@pytest.fixture
def start_cwm(scratch):
    """Start a command line as a process of its own."""
    started = []

    def start(line, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        command = [sys.executable, "-m", "cwm_cli", *_words(line)]
        started.append(subprocess.Popen(command, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def contents():
    """Every file under a folder, with its bytes."""
    return lambda folder: {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file()
    }


@pytest.fixture
def lab(scratch):
    """The rows of lab.csv, in the working directory."""
    rng = np.random.default_rng(0)
    dose, heat = rng.uniform(1, 9, 60).round(2), rng.normal(20, 3, 60).round(1)
    gain = (abs(dose - 5) + heat / 10 + rng.normal(0, 0.2, 60)).round(2)
    table = pl.DataFrame({"dose": dose, "heat": heat, "gain": gain})
    table.write_csv("lab.csv")
    return table

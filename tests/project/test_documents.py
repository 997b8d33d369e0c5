"""The documents' commands and Python work as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest


def blocks(path, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", path.read_text())


@pytest.fixture(autouse=True)
def configs(scratch, checkout):
    shutil.copytree(checkout / "configs", "configs")


@pytest.mark.parametrize("name", ["docs/tutorial.md", "README.md"])
def test_the_commands_run(cwm, checkout, name):
    """`cwm` and `printf` lines run, with any `> FILE`; pictures are left out to save time."""
    lines = "".join(blocks(checkout / name, "sh")).replace("\\\n", " ").splitlines()
    commands = [shlex.split(line.removeprefix(".venv/bin/"), comments=True) for line in lines]
    commands = [words for words in commands if words[:1] in (["cwm"], ["printf"])]
    if not commands:
        pytest.skip(f"{name} has no cwm commands")
    for program, *words in commands:
        words = words[: words.index("|")] if "|" in words else words
        words, file = (words[:-2], words[-1]) if ">" in words else (words, None)
        if program == "printf":
            output = words[0].replace(r"\n", "\n")
        else:
            output = cwm(shlex.join(words)).stdout
        if file:
            Path(file).write_text(output)


@pytest.mark.filterwarnings("ignore::cwm_cli.CwmWarning")
def test_the_python_runs(checkout):
    names = {}
    exec("".join(blocks(checkout / "docs/python.md", "python")), names)
    assert names["prediction"].mean.shape == (3,)

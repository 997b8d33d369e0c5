import os
import subprocess
import sys
from pathlib import Path

import pytest

from cwm_cli.cli import main


@pytest.mark.parametrize("name", main.commands)
def test_every_command_has_examples_and_is_documented(cwm, checkout, name):
    assert f"cwm {name} " in cwm(f"{name} --help").stdout.partition("Examples:")[2]
    manual = (checkout / "docs/commands.md").read_text()
    assert f"\n## `cwm {name}`\n" in manual
    options = [flag for each in main.commands[name].params for flag in each.opts if "--" in flag]
    assert [flag for flag in options if flag not in manual] == []


@pytest.mark.parametrize(
    ("line", "status"), [("--help", 0), ("run bad.yaml", 2), ("sweep bad.yaml --clusters 1", 2)]
)
def test_help_and_refusals_import_no_numpy(start_cwm, line, status):
    Path("bad.yaml").write_text("model: {cluster: 3}")
    process = start_cwm(line, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imports = process.communicate()[1]
    assert process.returncode == status
    assert "cwm_cli.cli" in imports
    assert "numpy" not in imports


def test_completion_offers_examples(cwm):
    assert "_CWM_COMPLETE=bash_complete" in cwm("completion bash").stdout
    asked = {"_CWM_COMPLETE": "bash_complete", "COMP_WORDS": "cwm init mo", "COMP_CWORD": "2"}
    command = [sys.executable, "-m", "cwm_cli"]
    assert b"motorcycle" in subprocess.check_output(command, env=os.environ | asked)

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cwm_cli.errors import WriteError
from cwm_cli.store.folder import check_destination, publish, staging, write_summary


def write(folder, spec):
    check_destination(folder)
    with staging(folder) as draft:
        (draft / "spec.yaml").write_text(spec)
        write_summary(draft, {"version": "0"})
        return publish(draft, folder)


def test_only_an_untouched_equal_run_is_dropped(tmp_path):
    folder = tmp_path / "run"
    assert write(folder, "a") is None
    assert write(folder, "a") is None
    assert list(tmp_path.iterdir()) == [folder]
    assert write(folder, "b") == tmp_path / ".previous/run-1"
    summary = folder / "summary.json"
    summary.write_text(json.dumps(json.loads(summary.read_text()) | {"note": "mine"}))
    assert write(folder, "b") == tmp_path / ".previous/run-2"


@pytest.mark.parametrize("specs", [["same"] * 100, [*map(str, range(100))]], ids=["same", "other"])
def test_racing_runs_lose_nothing(tmp_path, specs):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, [tmp_path / "run"] * len(specs), specs))
    assert sorted(path.read_text() for path in tmp_path.rglob("spec.yaml")) == sorted(set(specs))
    assert (tmp_path / "run/summary.json").exists()


def test_a_failed_swap_puts_the_earlier_run_back(tmp_path, monkeypatch, contents):
    write(tmp_path / "run", "a")
    earlier, rename = contents(tmp_path), Path.rename

    def refuse_drafts(path, target):
        if path.name == "draft":
            raise PermissionError("refused")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", refuse_drafts)
    with pytest.raises(WriteError, match="refused"):
        write(tmp_path / "run", "b")
    assert contents(tmp_path) == earlier

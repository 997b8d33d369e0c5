"""A run's folder is built beside its place and swapped in whole; nothing of a user's is lost."""

import errno
import hashlib
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from cwm_cli.errors import InputError
from cwm_cli.store.files import json_text, read_json, writing

SUMMARY = "summary.json"
_RACES = (errno.ENOTEMPTY, errno.EEXIST, errno.ENOENT)


def check_destination(folder: Path) -> None:
    """Refuse anything but a new folder, an empty one, or an earlier run's."""
    with writing(folder), suppress(FileNotFoundError):  # another run is being swapped in
        blocker = next(path for path in (folder, *folder.parents) if path.exists())
        seen = blocker.stat()
        if not stat.S_ISDIR(seen.st_mode):
            raise InputError(
                f"{blocker} is a file, so it cannot hold a run. Choose another `--out`."
            )
        found = sorted(folder.iterdir()) if blocker == folder else []
        if found and _summary(folder) is None and os.path.samestat(seen, folder.stat()):
            raise InputError(
                f"{folder} is not an earlier run, and holds other files, such as {found[0].name}. "
                "Choose a new or empty folder with `--out`."
            )


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """An empty folder beside `folder`, which is removed unless it has been published."""
    with writing(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".cwm-", dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            yield draft


def write_summary(folder: Path, summary: dict[str, Any]) -> dict[str, Any]:
    """Add the list of files, and checksums that show later whether any was touched."""
    checksums = _checksums(folder)
    summary = summary | {"files": sorted([*checksums, SUMMARY]), "checksums": checksums}
    summary["checksum"] = _own_checksum(summary)
    (folder / SUMMARY).write_text(json_text(summary), encoding="utf-8")
    return summary


def publish(draft: Path, folder: Path) -> Path | None:
    """Swap `draft` in. Returns where an earlier run went, unless it was this same run."""
    identity, displaced = _specs(read_json(draft / SUMMARY)["checksums"]), list[Path]()
    while True:  # repeats only when another process publishes here at the same moment
        check_destination(folder)
        try:
            if earlier := _move_aside(folder):
                displaced.append(earlier)
            draft.rename(folder)
            break
        except BaseException as error:
            if isinstance(error, OSError) and error.errno in _RACES and draft.exists():
                continue
            if displaced and not folder.exists():
                displaced[-1].rename(folder)
            raise
    kept = None
    for earlier in displaced:
        if _identity(earlier) == identity:
            # Renamed first, or a rival could take its place while it is being emptied.
            shutil.rmtree(earlier.rename(draft))
            with suppress(OSError):
                earlier.parent.rmdir()
        else:
            kept = earlier
    return kept


def _move_aside(folder: Path) -> Path | None:
    if not folder.exists():
        return None
    if not any(folder.iterdir()):
        folder.rmdir()
        return None
    shelf = folder.parent / ".previous"
    with suppress(FileExistsError):
        shelf.mkdir()
    places = (shelf / f"{folder.name}-{number}" for number in count(1))
    return folder.rename(next(place for place in places if not place.exists()))


def _summary(folder: Path) -> dict[str, Any] | None:
    with suppress(InputError):
        summary = read_json(folder / SUMMARY)
        if isinstance(summary, dict) and {"version", "files", "checksums"} <= summary.keys():
            return summary
    return None


def _identity(folder: Path) -> dict[str, str] | None:
    """The checksums of a folder's specs, which name their data; None if any file was touched."""
    summary, checksums = _summary(folder), _checksums(folder)
    if not summary or summary["checksums"] != checksums:
        return None
    if summary.get("checksum") != _own_checksum(summary):
        return None
    return _specs(checksums)


def _specs(checksums: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in checksums.items() if name.endswith("spec.yaml")}


def _checksums(folder: Path) -> dict[str, str]:
    checksums = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_symlink() or not (path.is_file() or path.is_dir()):
            checksums[name] = "not a plain file"
        elif path.is_file() and name != SUMMARY:
            with path.open("rb") as file:
                checksums[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums


def _own_checksum(summary: dict[str, Any]) -> str:
    return hashlib.sha256(json_text(summary | {"checksum": None}).encode()).hexdigest()

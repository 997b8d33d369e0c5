"""Reading and writing single files, with failures in plain words."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cwm_cli.errors import InputError, WriteError

MOST_JSON_BYTES = 1_000_000_000


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror or error}.") from None


def write_atomically(path: Path, content: bytes) -> None:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".cwm-", dir=path.parent) as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(content)
            draft.replace(path)


def read_json(path: Path) -> Any:
    try:
        if path.stat().st_size > MOST_JSON_BYTES:
            raise InputError(f"{path} is larger than the limit of {MOST_JSON_BYTES:,} bytes.")
        return json.loads(path.read_bytes())
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not JSON: {error}.") from None


def json_text(content: Any) -> str:
    """Strict JSON, in which a number that is not finite becomes null."""
    finite = json.loads(json.dumps(content), parse_constant=lambda _: None)
    return json.dumps(finite, indent=2, ensure_ascii=False) + "\n"

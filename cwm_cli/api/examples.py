"""The example specs, which are the checkout's `configs` folder or a wheel's copy of it."""

import json
import re
from pathlib import Path

from cwm_cli.errors import InputError

_PACKAGE = Path(__file__).parent.parent
_FOLDER = _PACKAGE / "examples" if (_PACKAGE / "examples").is_dir() else _PACKAGE.parent / "configs"


def example_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.yaml"))


def example_spec(name: str) -> str:
    """The example's text, with any data file named so that it is found from anywhere."""
    if name not in example_names():
        raise InputError(f"There is no example `{name}`. Choose from {', '.join(example_names())}.")
    text = (_FOLDER / f"{name}.yaml").read_text(encoding="utf-8")
    return re.sub(r"(?m)(?<=^  file: )\S+", lambda file: json.dumps(str(_FOLDER / file[0])), text)

"""A spec as YAML that loads to the same spec."""

import os
import re
from pathlib import Path
from typing import Any

import yaml

from cwm_cli.spec.keys import STDIN, Spec


class _Dumper(yaml.SafeDumper):
    """Writes lists on one line, and quotes text that any YAML reader could take for a number."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_tuple(self, items: tuple[Any, ...]) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=True)

    def represent_text(self, text: str) -> yaml.Node:
        style = '"' if re.fullmatch(r"[-+.\d][\w.+-]*", text) or not text.isprintable() else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(tuple, _Dumper.represent_tuple)
_Dumper.add_representer(str, _Dumper.represent_text)


def dump_spec(spec: Spec, folder: Path) -> str:
    """YAML with every default that applies, for a file that will be in `folder`."""
    tree = spec.model_dump(exclude_none=True)
    if spec.data.file:
        tree["data"]["file"] = "-" if spec.data.file == STDIN else _relative(spec.data.file, folder)
    if spec.data.lags is None and spec.data.difference == "auto":
        del tree["data"]["difference"]
    tree["output"]["directory"] = _relative(spec.output.directory, folder)
    return yaml.dump(tree, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, os.path.realpath(folder))).as_posix()
    except ValueError:  # on another Windows drive
        return path.as_posix()

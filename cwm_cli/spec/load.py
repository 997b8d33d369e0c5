"""Layers of settings become one spec, or one error that lists every mistake."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from pydantic import ValidationError

from cwm_cli.errors import InputError
from cwm_cli.spec.keys import DEFAULTS, PATH_KEYS, SECTIONS, STDIN, Spec, json_schema
from cwm_cli.spec.layer import (
    MAX_PROBLEMS_SHOWN,
    Layer,
    Place,
    Problem,
    file_layer,
    overlay,
    settings_layer,
    values_layer,
)
from cwm_cli.spec.rules import SOURCES, Values, foreign_keys, resolve
from cwm_cli.spec.values import MAX_NAME_BYTES, NOT_IN_NAMES
from cwm_cli.spec.wording import expectation, quoted, suggest

_COLUMN_KEYS = ("target", "inputs", "log", "group", "labels", "trials", "time")


def load_spec(
    path: Path | None = None,
    settings: Sequence[str] = (),
    values: Mapping[str, object] = MappingProxyType({}),
) -> Spec:
    """Read the spec at `path`, then apply `KEY=YAML` settings, then dotted keys' `values`."""
    problems: list[Problem] = []
    given = file_layer(Path(path), problems) if path else {}
    for layer in (settings_layer(settings, problems), values_layer(values, problems)):
        _forget_replaced_source(given, layer)
        for key, setting in layer.items():
            overlay(given, key, setting)
    given = {key: setting for key, setting in given.items() if setting.value is not None}

    typed = _typed_values(given, problems)
    mistyped = given.keys() - typed.keys()
    no_source = not mistyped.isdisjoint(SOURCES)
    for key, cause, text in resolve(typed):
        if cause not in mistyped and not (no_source and cause in SOURCES):
            place = given[key].place if key in given else Place()
            problems.append(Problem(place, key, f"{text}{_whereabouts(cause, given)}."))
    if problems:
        raise InputError(_report(problems))

    for key in PATH_KEYS:
        if key in typed:
            typed[key] = _absolute(typed[key], key, given[key].place.file)
    name = typed.setdefault("name", _default_name(path, typed))
    if "output.directory" not in typed:
        typed["output.directory"] = Path(os.path.realpath("outputs"), name)
    return Spec.model_validate(_nested(DEFAULTS | typed))


def _forget_replaced_source(given: Layer, layer: Layer) -> None:
    """A later source of data replaces the earlier one, and the keys that only it could use."""
    for source in SOURCES:
        if source not in layer or layer[source].value is None:
            continue
        stale = [*SOURCES, "data.sha256", *foreign_keys(source, layer[source].value)]
        if source != "data.file" and "data.file" in given:
            stale += [f"data.{key}" for key in _COLUMN_KEYS]
        for key in stale:
            given.pop(key, None)


def _typed_values(given: Layer, problems: list[Problem]) -> Values:
    """The values that suit their keys, converted; the others are added to `problems`."""
    raw = {key: setting.value for key, setting in given.items()}
    try:
        spec = Spec.model_validate(_nested(raw))
    except ValidationError as failure:
        errors: dict[str, list[Any]] = {}
        for error in failure.errors():
            depth = 2 if error["loc"][0] in SECTIONS else 1
            errors.setdefault(".".join(map(str, error["loc"][:depth])), []).append(error)
        for key, found in errors.items():
            problems.append(Problem(given[key].place, key, _complaint(key, raw.pop(key), found)))
        spec = Spec.model_validate(_nested(raw))
    return {key: _value_at(spec, key) for key in raw}


def _complaint(key: str, value: object, errors: list[Any]) -> str:
    for error in errors:
        if isinstance(cause := error.get("ctx", {}).get("error"), InputError):
            return str(cause)
    hint = ""
    for error in errors:
        if error["type"] == "literal_error":
            choices = re.findall("'(.+?)'", error["ctx"]["expected"])
            hint = suggest(str(error["input"]), choices)
    is_range = re.fullmatch(r"\d+\s*(:|-|,|\.\.)[\d\s,]+|\[.*\]", quoted(value).strip("`"))
    if is_range and key in ("model.clusters", "model.order"):
        hint = " To compare several, use `cwm sweep --clusters 1-8 --order 0,1`."
    return f"must be {expectation(_key_schemas()[key])}; found {quoted(value)}.{hint}"


@cache
def _key_schemas() -> dict[str, Any]:
    schema = json_schema()
    return schema["properties"] | {
        f"{section}.{key}": value
        for section, model in SECTIONS.items()
        for key, value in schema["$defs"][model.__name__]["properties"].items()
    }


def _nested(values: Values) -> dict[str, Any]:
    tree: dict[str, Any] = {section: {} for section in SECTIONS}
    for key, value in values.items():
        section, _, word = key.rpartition(".")
        (tree[section] if section else tree)[word] = value
    return tree


def _value_at(spec: Spec, key: str) -> Any:
    section, _, word = key.rpartition(".")
    return getattr(getattr(spec, section) if section else spec, word)


def _whereabouts(key: str, given: Layer) -> str:
    place = given[key].place if key in given else Place()
    where = f"line {place.line} of {place.file.name}" if place.file else place.option
    return f" ({where})" if where else ""


def _report(problems: list[Problem]) -> str:
    problems.sort(key=lambda problem: (problem.place.file is None, problem.place.line))
    lines = list(map(str, problems[:MAX_PROBLEMS_SHOWN]))
    if len(problems) > MAX_PROBLEMS_SHOWN:
        lines.append(f"... and {len(problems) - MAX_PROBLEMS_SHOWN:,} more mistakes.")
    return "\n".join(lines)


def _absolute(path: Path, key: str, spec_file: Path | None) -> Path:
    if key == "data.file" and path == STDIN:
        return path
    path = (spec_file.parent if spec_file else Path()) / os.path.expanduser(path)  # noqa: PTH111
    if key == "data.file" and path.name != "..":  # a link to the data keeps its own name
        return Path(os.path.realpath(path.parent), path.name)
    return Path(os.path.realpath(path))


def _default_name(spec_file: Path | None, values: Values) -> str:
    file = spec_file or values.get("data.file")
    if file is None:
        return values.get("data.generator", "formula")
    stem = "stdin" if file == STDIN else Path(Path(file).name.removesuffix(".gz")).stem
    stem = stem.encode(errors="replace")[:MAX_NAME_BYTES].decode(errors="ignore")
    return NOT_IN_NAMES.sub("_", stem) or "data"

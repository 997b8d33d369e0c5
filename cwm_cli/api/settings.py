"""A sweep's settings, checked before anything heavy is loaded."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from cwm_cli.errors import InputError
from cwm_cli.spec import Spec, load_spec

MOST_RUNS = 1_000
_NAME_LENGTH = 40


@dataclass(frozen=True)
class Setting:
    """One combination of the varied values; `spec` is the reason instead, if it is impossible."""

    values: dict[str, str]
    directory: str
    spec: Spec | str


@dataclass(frozen=True)
class Plan:
    spec: Spec
    folder: Path
    settings: list[Setting]


def plan_sweep(
    path: Path | None,
    fixed: Sequence[str],
    values: Mapping[str, Any],
    varied: Mapping[str, Sequence[str]],
) -> Plan:
    """`varied` gives each dotted key's values as YAML text."""
    if not varied or not all(varied.values()):
        raise InputError("A sweep needs something to vary, such as `--clusters 1,2,3,8`.")
    if (total := prod(map(len, varied.values()))) > MOST_RUNS:
        raise InputError(f"{total:,} runs are more than a sweep's limit of {MOST_RUNS:,}.")
    if fixed_keys := sorted({"name", "output.directory"} & varied.keys()):
        raise InputError(f"A sweep cannot vary `{fixed_keys[0]}`.")
    words = [key.rpartition(".")[2] for key in varied]
    words = [w if words.count(w) == 1 else key for w, key in zip(words, varied, strict=True)]
    settings: list[Setting] = []
    for combination in product(*varied.values()):
        chosen = [f"{key}={text}" for key, text in zip(varied, combination, strict=True)]
        spec: Spec | str
        try:
            spec = load_spec(path, [*fixed, *chosen], values)
        except InputError as error:
            spec = str(error)
            for key in varied:
                spec = spec.replace(f"--set {key}:", f"{key}:")
        shown = dict(zip(words, combination, strict=True))
        settings.append(Setting(shown, _folder_name(shown, settings), spec))
    valid = [each.spec for each in settings if isinstance(each.spec, Spec)]
    if not valid:
        raise InputError(str(settings[0].spec))
    _refuse_useless_values(settings)
    folder = valid[0].output.directory
    if "output.directory" not in {*values, *(text.partition("=")[0].strip() for text in fixed)}:
        folder = folder.with_name(f"{folder.name}-sweep")
    return Plan(valid[0], folder, settings)


def _refuse_useless_values(settings: list[Setting]) -> None:
    """A value that fits no combination is a mistake. Only a size may just be impossible."""
    usable = {
        item for each in settings if isinstance(each.spec, Spec) for item in each.values.items()
    }
    for each in settings:
        if {word for word, _ in each.values.items() - usable} - {"clusters"}:
            raise InputError(str(each.spec))


def _folder_name(values: dict[str, str], earlier: list[Setting]) -> str:
    parts = (
        re.sub(r"[^\w.+-]+", "-", f"{word}-{text.strip('[]')}", flags=re.ASCII).strip("-.")
        for word, text in values.items()
    )
    name = "_".join(part[:_NAME_LENGTH] for part in parts)[:200]
    taken = any(each.directory.lower() == name.lower() for each in earlier)
    return f"{name}_{len(earlier) + 1}" if taken else name

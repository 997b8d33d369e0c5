"""One source of settings (a file, `--set` options or Python values) as dotted keys."""

from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cwm_cli.errors import InputError
from cwm_cli.spec.document import MAX_BYTES, MAX_DEPTH, Pairs, YamlError, read_yaml
from cwm_cli.spec.keys import DEFAULTS, SECTIONS
from cwm_cli.spec.wording import quoted, suggest

MAX_PROBLEMS_SHOWN = 20
_TYPES_KEY = "model.input_types"


class Place(NamedTuple):
    """Where a key was set: a line of a file, `--set`, or (with neither) Python."""

    file: Path | None = None
    line: int = 0
    option: str = ""

    def label(self, key: str) -> str:
        if self.file:
            return f"{self.file}, line {self.line}: {key}".removesuffix(": ")
        return f"{self.option} {key}".strip()


class Given(NamedTuple):
    """A value that the user set. None puts the key back to its default."""

    value: Any
    place: Place


class Problem(NamedTuple):
    place: Place
    key: str
    text: str

    def __str__(self) -> str:
        return f"{self.place.label(self.key)}: {self.text}"


Layer = dict[str, Given]


def file_layer(path: Path, problems: list[Problem]) -> Layer:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot read the spec: {reason}.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: a spec can have at most {MAX_BYTES:,} bytes.")
    try:
        document = read_yaml(content)
    except YamlError as error:
        raise InputError(f"{path}, line {error.line}: {error}") from None
    if not isinstance(document, Pairs | None):
        raise InputError(
            f"{path}, line 1: a spec holds keys and values, such as `seed: 0`. "
            "To fit a data file, use `cwm fit`."
        )
    layer: Layer = {}
    for key, value, line in document or ():
        _add(layer, key, value, Place(path, line), problems)
    _refuse_repeats(document or Pairs(), Place(path), "", problems, only=SECTIONS)
    return layer


def settings_layer(settings: Sequence[str], problems: list[Problem]) -> Layer:
    layer: Layer = {}
    place = Place(option="--set")
    for setting in settings:
        key, equals, text = setting.partition("=")
        try:
            if not equals:
                raise YamlError(1, "write KEY=VALUE, such as `model.clusters=3`.")
            # A lone dash is standard input or text here, not YAML's list marker.
            value = text if text in ("-", ",") else read_yaml(text)
            _add(layer, key.strip(), value, place, problems)
        except YamlError as error:
            problems.append(Problem(place, key, str(error)))
    return layer


def values_layer(values: Mapping[str, object], problems: list[Problem]) -> Layer:
    """Python values; None means that the option was not given."""
    layer: Layer = {}
    for key, value in values.items():
        if value is not None:
            _add(layer, key, _from_python(value), Place(), problems)
    return layer


def overlay(layer: Layer, key: str, given: Given) -> None:
    """Set a key. Input types add to the earlier ones; any other value replaces."""
    earlier = layer[key].value if key == _TYPES_KEY and key in layer else None
    if isinstance(earlier, dict) and isinstance(given.value, dict) and given.value:
        given = Given(earlier | given.value, given.place)
    layer[key] = given


def unknown_key(key: str) -> str:
    """The complaint about a key, with the one that was probably meant."""
    section, _, word = key.rpartition(".")
    homes = {known.rpartition(".")[2]: known for known in DEFAULTS}
    if word in homes:
        return f"unknown key. Did you mean `{homes[word]}`?"
    siblings = (
        SECTIONS[section].model_fields if section in SECTIONS else ["name", "seed", *SECTIONS]
    )
    hint = suggest(word, siblings) or suggest(key, DEFAULTS)
    return "unknown key." + (hint or f" The keys here are {', '.join(siblings)}.")


def _add(layer: Layer, key: str, value: Any, place: Place, problems: list[Problem]) -> None:
    if key in SECTIONS:
        if not isinstance(value, Pairs | None):
            text = f"must hold keys and values, not {quoted(_unpaired(value))}."
            problems.append(Problem(place, key, text))
            return
        for inner, item, line in value or ():
            _add(layer, f"{key}.{inner}", item, place._replace(line=line), problems)
    elif key.startswith(_TYPES_KEY + "."):
        column = key.removeprefix(_TYPES_KEY + ".")
        overlay(layer, _TYPES_KEY, Given({column: _unpaired(value)}, place))
    elif key not in DEFAULTS:
        text = unknown_key(key) if len(problems) < 5 * MAX_PROBLEMS_SHOWN else "unknown key."
        problems.append(Problem(place, quoted(key).strip("`"), text))
    elif place.file and key in layer:
        problems.append(Problem(place, key, f"is also set on line {layer[key].place.line}."))
    else:
        if isinstance(value, Pairs) and place.file:
            _refuse_repeats(value, place, key + ".", problems)
        overlay(layer, key, Given(_unpaired(value), place))


def _refuse_repeats(
    pairs: Pairs,
    place: Place,
    prefix: str,
    problems: list[Problem],
    only: Container[str] | None = None,
) -> None:
    lines: dict[str, int] = {}
    for key, _, line in pairs:
        if key in lines and (only is None or key in only):
            text = f"is also set on line {lines[key]}."
            problems.append(Problem(place._replace(line=line), prefix + key, text))
        lines.setdefault(key, line)


def _unpaired(value: Any, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:  # a chain of aliases; no key takes anything this deep
        return None
    if isinstance(value, Pairs):
        return {key: _unpaired(item, depth + 1) for key, item, _ in value}
    return [_unpaired(item, depth + 1) for item in value] if isinstance(value, list) else value


def _from_python(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return Pairs((str(key), _from_python(item), 0) for key, item in value.items())
    return list(map(_from_python, value)) if isinstance(value, list | tuple | range) else value

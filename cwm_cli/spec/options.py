"""The lists that a sweep's options take."""

import re

import yaml

from cwm_cli.errors import InputError
from cwm_cli.spec.document import YamlError, read_yaml
from cwm_cli.spec.keys import DEFAULTS
from cwm_cli.spec.layer import unknown_key
from cwm_cli.spec.wording import quoted

MAX_NUMBERS = 1000


def parse_numbers(text: str) -> list[int]:
    """`1-3,8` as [1, 2, 3, 8], without repeats."""
    numbers: dict[int, None] = {}
    for part in text.strip().strip("[]").split(","):
        match = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?", part)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else None
        if not span:
            raise InputError(
                f"{quoted(text)} is not a list of whole numbers and rising ranges, "
                "such as `1,2,3` or `1-4,8`."
            )
        numbers.update(dict.fromkeys(span[: MAX_NUMBERS + 1]))
        if len(numbers) > MAX_NUMBERS:
            raise InputError(f"{quoted(text)} has more than the limit of {MAX_NUMBERS:,} numbers.")
    return list(numbers)


def parse_variation(text: str) -> tuple[str, list[str]]:
    """`KEY=A,B` as the key and each value's YAML text, without repeats.

    The values are the inside of a YAML list, so `data.lags=[1,2],[1,5]` has two.
    """
    key, equals, values = (part.strip() for part in text.partition("="))
    if not (equals and values):
        raise InputError(f"--vary {quoted(text)}: write KEY=A,B, such as `fit.method=bayes,ml`.")
    if key not in DEFAULTS and not key.startswith("model.input_types."):
        raise InputError(f"--vary {key}: {unknown_key(key)}")
    try:
        items = _items(f"[{values}]")
        if len(items) == 1 and items[0].startswith("["):  # the list has its own brackets
            items = _items(items[0])
    except YamlError as error:
        raise InputError(f"--vary {key}: {error}") from None
    if not items:
        raise InputError(f"--vary {key}: give at least one value.")
    return key, list(dict.fromkeys(items))


def _items(sequence: str) -> list[str]:
    """The text of each item of a YAML list."""
    read_yaml(sequence)  # applies the limits
    try:
        node = yaml.compose(sequence, yaml.BaseLoader)
    except yaml.YAMLError:
        node = None
    if not isinstance(node, yaml.SequenceNode):
        raise YamlError(1, "the values must be a list, such as `A,B`.")
    return [sequence[item.start_mark.index : item.end_mark.index] for item in node.value]

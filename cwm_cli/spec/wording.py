"""Phrases shared by messages."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any

_KINDS = {"integer": "a whole number", "number": "a number"}
_BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
}


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return " Did you mean `x`?" for the choice nearest to `word`, or "" if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(word[:100].casefold(), by_folded, n=1)
    return f" Did you mean `{by_folded[nearest[0]]}`?" if nearest else ""


def quoted(value: object) -> str:
    """A value in backticks: short, on one line and safe for a terminal."""
    text = _plain(value)
    text = text if len(text) <= 60 else text[:57] + "..."
    return "`" + "".join(c if c.isprintable() else repr(c)[1:-1] for c in text) + "`"


def listed(names: Iterable[object], most: int = 12) -> str:
    """The first few names, quoted and joined by commas."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def expectation(schema: Mapping[str, Any]) -> str:
    """What a JSON Schema accepts, in words."""
    if "anyOf" in schema:
        options = [option for option in schema["anyOf"] if option != {"type": "null"}]
        return ", or ".join(map(expectation, options))
    if choices := schema.get("enum"):
        return "one of " + ", ".join(choices)
    if "const" in schema:
        return schema["const"]
    if schema["type"] in _KINDS:
        if "minimum" in schema and "maximum" in schema:
            return f"{_KINDS[schema['type']]} from {schema['minimum']:,} to {schema['maximum']:,}"
        bounds = [f"{word} {schema[key]:,}" for key, word in _BOUNDS.items() if key in schema]
        return f"{_KINDS[schema['type']]} {' and '.join(bounds)}".strip()
    if schema["type"] == "array":
        if "prefixItems" in schema:
            return f"a pair [a, b], each {expectation(schema['prefixItems'][0])}"
        count = f" of 1 to {schema['maxItems']:,} items" if "maxItems" in schema else ""
        return f"a list [a, b, ...]{count}, each {expectation(schema['items'])}"
    return {"boolean": "true or false", "object": "a mapping {name: value}", "string": "text"}[
        schema["type"]
    ]


def _plain(value: object) -> str:
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_plain, value[:30])) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_plain(item)}" for key, item in value.items()) + "}"
    return str(value)

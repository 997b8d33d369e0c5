"""YAML as lists, mappings and text, with line numbers.

Scalars stay text, so that `NO`, `010` and `1:8` mean what the key's type says they mean.
"""

from collections.abc import Iterator
from typing import Any

import yaml

from cwm_cli.spec.wording import quoted

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 10

_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
_NULLS = ("", "~", "null", "Null", "NULL")
_TAGS = {f"tag:yaml.org,2002:{kind}" for kind in ("str", "int", "float", "bool", "seq", "map")}


class YamlError(Exception):
    """Text that cannot be read as YAML, and the line where that shows."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


class Pairs(list[tuple[str, Any, int]]):
    """A mapping as written: key, value and line, with any repeated keys."""


def read_yaml(text: str | bytes) -> Any:
    """The one document in `text`, made of `Pairs`, lists, strings and None."""
    try:
        return _Reader(yaml.parse(text, _LOADER)).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        start = error.context_mark or mark
        where = f" ({error.context} from line {start.line + 1})" if start and error.context else ""
        raise YamlError(
            mark.line + 1 if mark else 1,
            f"this is not valid YAML: {error.problem}{where}. Indent with spaces, put a space "
            "after each colon, and quote text that holds : or starts with a symbol.",
        ) from None
    except (yaml.YAMLError, UnicodeError) as error:
        before = text[: getattr(error, "position", 0)]
        line = before.count(b"\n") if isinstance(before, bytes) else before.count("\n")
        raise YamlError(line + 1, "this is not plain text. Save it as UTF-8.") from None


class _Reader:
    """Builds values from parser events, counting them so that aliases cannot explode."""

    def __init__(self, events: Iterator[Any]) -> None:
        self.events = events
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.count = 0

    def document(self) -> Any:
        found = None
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self.value(next(self.events), depth=0)
                if found is not None and value is not None:
                    raise YamlError(_line(event), "a spec is one YAML document; remove this `---`.")
                found = found if value is None else value
        return found

    def value(self, event: Any, depth: int) -> Any:
        start = self.count
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise YamlError(_line(event), f"no anchor is called {quoted(event.anchor)}.")
            value, size = self.anchors[event.anchor]
            self.count += size
        else:
            value = self.written_value(event, depth)
            self.count += 1
            if event.anchor:
                self.anchors[event.anchor] = value, self.count - start
        if self.count > MAX_VALUES:
            raise YamlError(
                _line(event), f"a spec can hold at most {MAX_VALUES:,} values, aliases expanded."
            )
        return value

    def written_value(self, event: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise YamlError(_line(event), f"a spec can nest at most {MAX_DEPTH} levels.")
        if event.tag and event.tag not in _TAGS:
            raise YamlError(_line(event), f"the tag {quoted(event.tag)} is not allowed.")
        if isinstance(event, yaml.ScalarEvent):
            return None if event.value in _NULLS and not (event.style or event.tag) else event.value
        if isinstance(event, yaml.SequenceStartEvent):
            return [self.value(item, depth + 1) for item in self.members()]
        pairs = Pairs()
        for key in self.members():
            if not isinstance(key, yaml.ScalarEvent):
                raise YamlError(_line(key), "a key must be plain text.")
            pairs.append((key.value, self.value(next(self.events), depth + 1), _line(key)))
        return pairs

    def members(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event


def _line(event: Any) -> int:
    return event.start_mark.line + 1

"""HTML in which a string is always text, unless this module made it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files
from numbers import Real
from pathlib import Path
from string import Template

from cwm_cli.render.page.payload import Payload
from cwm_cli.render.wording import number
from cwm_cli.version import __version__


class Html(str):
    """Markup, as opposed to text."""


def join(children: Iterable[str | None]) -> Html:
    return Html("".join(c if isinstance(c, Html) else escape(c) for c in children if c))


def tag(name: str, *children: str | None, **attributes: object) -> Html:
    """An element. In attribute names, `_` stands for `-`, or for nothing at the end."""
    pairs = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Html(f"<{name}{pairs}>{join(children)}</{name}>")


def prose(text: str) -> Html:
    """A message, with its `quoted` names set as code."""
    parts = re.split("`([^`]+)`", text)
    return join(tag("code", part) if index % 2 else part for index, part in enumerate(parts))


def section(heading: str, *children: str | None) -> Html:
    return tag("section", tag("h2", heading), *children)


def table(
    rows: Sequence[Mapping[str, object]],
    marked: Sequence[Mapping[str, object]] = (),
    sortable: bool = False,
) -> Html:
    """A table of rows by column name; `marked` gives each row's attributes."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    numeric = {c for c in columns if any(_is_number(row.get(c)) for row in rows)}

    def cell(name: str, column: str, content: str, **attributes: object) -> Html:
        return tag(name, content, class_="number" if column in numeric else None, **attributes)

    def line(row: Mapping[str, object], attributes: Mapping[str, object]) -> Html:
        values = [(column, row.get(column)) for column in columns]
        cells = (
            cell("td", column, number(value), data_value=value if _is_number(value) else None)
            for column, value in values
        )
        return tag("tr", *cells, **attributes)

    headings = (cell("th", c, tag("button", c) if sortable else c, scope="col") for c in columns)
    lines = map(line, rows, marked or [{}] * len(rows))
    body = tag("thead", tag("tr", *headings)), tag("tbody", *lines)
    return tag("div", tag("table", *body, class_="sortable" if sortable else None), class_="scroll")


def player(film: int, *beside: str, wraps: bool = True) -> Html:
    """A film of the payload, with its controls."""
    layout = "wraps" if wraps else "scroll"
    return Html(_template("player.html", film=film, layout=layout, beside=join(beside)))


def figure(film: int) -> Html:
    """A still film of the payload."""
    parts = tag("div", class_="legend"), tag("div", class_="stage wraps")
    return tag("figure", *parts, class_="still", data_film=film)


def write_page(path: Path, title: str, subtitle: str, body: Html, payload: Payload) -> None:
    page = _template(
        "page.html",
        title=escape(title),
        subtitle=escape(subtitle.replace("\n", "; ")),
        body=body,
        version=__version__,
        style=_source("page.css"),
        payload=payload.as_json().replace("<", "\\u003c"),
        script="\n".join(map(_source, ("plot.js", "page.js"))),
    )
    path.write_text(page, encoding="utf-8", errors="replace", newline="\n")


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _source(name: str) -> str:
    return files("cwm_cli.render.page").joinpath("assets", name).read_text(encoding="utf-8")


def _template(name: str, **values: object) -> str:
    return Template(_source(name)).substitute(values)

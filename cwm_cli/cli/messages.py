"""Progress and messages, on standard error."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click


def is_quiet() -> bool:
    return click.get_current_context().meta.get("quiet", False)


def say(text: str) -> None:
    if not is_quiet():
        click.echo(printable(text), err=True)


def warn(text: str) -> None:
    click.echo(f"Warning: {printable(text)}", err=True)


def printable(text: str) -> str:
    """Names from a file must not act as terminal commands."""
    return "".join(c if c == "\n" or c.isprintable() else " " for c in text)


def short_path(path: Path) -> str:
    with suppress(OSError, ValueError):
        return min(os.path.relpath(path), str(path), key=len)
    return str(path)


@contextmanager
def progress() -> Iterator[Callable[[str, int, int | None], None]]:
    """A function to report stages to. It draws a bar only on a terminal."""
    if is_quiet() or not sys.stderr.isatty():
        yield lambda *_: None
        return
    from tqdm import tqdm

    with tqdm(leave=False, bar_format="{desc}") as bar:

        def report(stage: str, done: int, total: int | None) -> None:
            bar.n, bar.total = done, total
            bar.bar_format = "{desc} {bar} {n}/{total}" if total else "{desc}" + " {n}" * (done > 0)
            bar.set_description_str(stage)

        yield report

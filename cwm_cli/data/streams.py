"""A path as a stream of bytes, and bytes as text. Nothing here seeks, so pipes work too."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from cwm_cli.data.limits import EXPANSION_GRACE_BYTES, MAX_EXPANSION
from cwm_cli.errors import InputError
from cwm_cli.spec.keys import STDIN
from cwm_cli.spec.wording import suggest

HEAD_BYTES = 1 << 22
# In order of preference: a table has too little language to judge an encoding by.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


class Opened(NamedTuple):
    """A source's content, decompressed."""

    source: str
    head: bytes  # how `stream` begins
    stream: IO[bytes]
    file: Path | None  # a regular file with just this content, if there is one


@contextmanager
def reading(source: str) -> Iterator[None]:
    """Report the operating system's and gzip's failures as bad input."""
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{source} cannot be read: {reason}.") from None


@contextmanager
def open_bytes(path: Path) -> Iterator[Opened]:
    source = "standard input" if path == STDIN else path.name or str(path)
    with reading(source), ExitStack() as stack:
        if path != STDIN and not path.exists():
            neighbours = [other.name for other in path.parent.glob("*")]
            raise InputError(f"{path} does not exist.{suggest(path.name, neighbours)}")
        raw = _Replay(sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb")))
        file = path if path != STDIN and path.is_file() else None
        if raw.head.startswith(b"\x1f\x8b"):
            raw, file = _Inflated(raw, source), None
        yield Opened(source, raw.head, io.BufferedReader(raw, 1 << 20), file)


def decoded(opened: Opened) -> IO[str]:
    """The content decoded, with every kind of line end as a newline."""
    from charset_normalizer import from_bytes

    end = len(opened.head)
    while end > HEAD_BYTES - 400 and len(opened.head) == HEAD_BYTES and opened.head[end - 1] > 127:
        end -= 4  # stop between characters
    matches = from_bytes(
        opened.head[:end], cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False
    )
    if not matches:
        raise InputError(f"{opened.source} is not a table in a known encoding. Save it as UTF-8.")
    encoding = min((match.encoding for match in matches), key=_ENCODINGS.index)
    return io.TextIOWrapper(opened.stream, encoding=encoding)


class _Replay(io.RawIOBase):
    """A stream whose head has been looked at, and is read again."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream
        self.head = stream.read(HEAD_BYTES)
        self.unread = io.BytesIO(self.head)
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self.unread.readinto(buffer) or self.stream.readinto(buffer)
        self.count += size
        return size


class _Inflated(_Replay):
    """The content of a gzip stream, refused if it expands as only a bomb does."""

    def __init__(self, packed: _Replay, source: str) -> None:
        super().__init__(gzip.GzipFile(fileobj=packed))
        self.packed, self.source = packed, source

    def readinto(self, buffer: Any) -> int:
        if self.count > max(EXPANSION_GRACE_BYTES, MAX_EXPANSION * self.packed.count):
            raise InputError(
                f"{self.source} expands more than the limit of {MAX_EXPANSION} times. "
                "If it is really a table, decompress it first."
            )
        return super().readinto(buffer)

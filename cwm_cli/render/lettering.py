"""Text as cached outlines: quick to draw, the same in every format, and never read as markup."""

import re
import warnings
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from cwm_cli.render.theme import INK

_FALLBACK_FONTS = ("Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "Arial Unicode MS")
_PIECES = re.compile(r"[0-9]|[^0-9]+")  # digits stand alone, so a new number costs nothing new
_ASCENT, _DESCENT = 0.78, 0.22


@dataclass(frozen=True)
class Box:
    """A rectangle on the picture, where y grows downwards."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top


@dataclass(frozen=True)
class Text:
    """One line, anchored at (x, y) by its middle height and a share `align` of its length."""

    content: str
    x: float
    y: float
    size: float
    color: str = INK
    align: float = 0.0
    bold: bool = False
    upright: bool = False  # reads from bottom to top

    @property
    def box(self) -> Box:
        length, half = text_width(self.content, self.size, self.bold), self.size / 2
        before, after = self.align * length, (1 - self.align) * length
        if self.upright:
            return Box(self.x - half, self.y - after, self.x + half, self.y + before)
        return Box(self.x - before, self.y - half, self.x + after, self.y + half)

    def outline(self) -> Path:
        """The letters' shapes, in the picture's coordinates."""
        vertices, codes, length = _line(self.content, self.bold)
        along, up = ((vertices - (self.align * length, (_ASCENT - _DESCENT) / 2)) * self.size).T
        right, down = (-up, -along) if self.upright else (along, -up)
        return Path(np.column_stack([self.x + right, self.y + down]), codes)


def text_width(content: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(piece, bold) for piece in _pieces(content))


def shorten(content: str, room: float, size: float, bold: bool = False) -> str:
    """The text, with as much of its middle left out as it takes to fit."""
    short, keep = content, len(content)
    while keep > 1 and (width := text_width(short, size, bold)) > room:
        keep = max(1, min(keep - 1, int(keep * room / width)))
        tail = keep // 3
        short = content[: keep - tail] + "…" + content[len(content) - tail :]
    return short


def _pieces(content: str) -> list[str]:
    legal = content.encode(errors="replace").decode()  # a file's name can hold stray bytes
    return _PIECES.findall(" ".join(legal.split()))


@lru_cache(maxsize=512)
def _line(content: str, bold: bool) -> tuple[np.ndarray, np.ndarray, float]:
    """Vertices, path codes and length of a line of size 1 that starts at the origin."""
    vertices, codes, length = [np.empty((0, 2))], [np.empty(0, np.uint8)], 0.0
    for piece in _pieces(content):
        piece_vertices, piece_codes = _shape(piece, bold)
        vertices.append(piece_vertices + np.array([length, 0]))
        codes.append(piece_codes)
        length += _advance(piece, bold)
    return np.concatenate(vertices), np.concatenate(codes), length


@lru_cache(maxsize=2048)
def _shape(piece: str, bold: bool) -> tuple[np.ndarray, np.ndarray]:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a missing glyph
        vertices, codes = text_to_path.get_text_path(_font(bold), piece, ismath=False)
    return np.reshape(vertices, (-1, 2)) / text_to_path.FONT_SCALE, np.array(codes, np.uint8)


@lru_cache(maxsize=2048)
def _advance(piece: str, bold: bool) -> float:
    """How far a piece moves the pen. Bars on both sides make its spaces count."""
    return _ink_width(f"|{piece}|", bold) - _ink_width("||", bold)


@lru_cache(maxsize=4)
def _ink_width(piece: str, bold: bool) -> float:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return text_to_path.get_text_width_height_descent(piece, _font(bold), ismath=False)[0]


@cache
def _font(bold: bool) -> FontProperties:
    installed = set(fontManager.get_font_names())
    family = ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed)]
    return FontProperties(
        family=family, style="normal", weight="bold" if bold else "normal", size=1
    )

"""A looping GIF, streamed: one palette, and only the pixels that changed."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image, ImageColor

_UNCHANGED = 255  # the transparent index
_LEAVE_IN_PLACE = 1  # GIF's disposal method
_TOLERANCE = 48  # of 255, for a pixel that is still changing
_LINGERS_MS = 250  # a frame that stays this long gets no tolerance
_MOST_FLAT = 100

Patch = tuple[Image.Image, tuple[int, int]]  # and its offset


class Palette:
    """Exactly the given colours and those that fill areas of some samples, then blends."""

    def __init__(self, exact: Iterable[str], samples: list[np.ndarray]) -> None:
        words = np.concatenate([_words(sample[::3]) for sample in samples])
        starts = np.flatnonzero(np.append(True, words[1:] != words[:-1]))
        seen, runs = np.unique(words[starts], return_inverse=True)
        areas = np.bincount(runs, np.diff(starts, append=len(words)) - 1)
        flat = seen[np.argsort(-areas, kind="stable")[: min(_MOST_FLAT, np.sum(areas > 20))]]
        colors = [*map(ImageColor.getrgb, exact), *map(tuple, _channels(flat))]
        fixed = np.array(list(dict.fromkeys(colors)), np.uint8)
        swatches = Image.fromarray(_channels(seen)[None])
        blends = swatches.quantize(_UNCHANGED - len(fixed), Image.Quantize.FASTOCTREE).getpalette()
        self.colors = np.concatenate([fixed, np.array(blends, np.uint8).reshape(-1, 3)])
        padded = np.resize(self.colors, (256, 3)).astype(np.int16)
        self._gaps = np.abs(padded[:, None] - padded).max(2).ravel()
        self._known = np.zeros(1 << 22, np.uint8)  # by cell: the nearest colour's index, plus 1
        fixed_cells = _cells(_words(np.pad(fixed, ((0, 0), (0, 1)))))
        self._known[fixed_cells[::-1]] = np.arange(len(fixed), 0, -1)

    def indices(self, words: np.ndarray) -> np.ndarray:
        """The palette index of each pixel. A colour always gets the same one."""
        cells = _cells(words)
        found = self._known.take(cells)
        if not found.all():
            missing = np.sort(cells[found == 0])
            new = missing[np.append(True, missing[1:] != missing[:-1])]
            colors = self.colors.astype(np.float32)
            middles = _channels(new << 2).astype(np.float32) + 1.5
            products = np.einsum("nc,cp->np", middles, colors.T.copy())  # `@` would wake BLAS
            self._known[new] = ((colors**2).sum(1) / 2 - products).argmin(1) + 1
            found = self._known.take(cells)
        return found - 1

    def gaps(self, indices: np.ndarray, others: np.ndarray) -> np.ndarray:
        """How far apart colours are, in their most different channel."""
        return self._gaps.take(indices.astype(np.uint16) << 8 | others)


class _Screen:
    """What a viewer sees, and the patches that bring it up to date.

    A curve that creeps changes every pixel of its soft edges a little, and writing all those
    would double the file. So a slight change waits until it grows or the pixel comes to rest.
    """

    def __init__(self, palette: Palette, pixels: np.ndarray) -> None:
        self._palette, self._words, self._width = palette, _words(pixels), pixels.shape[1]
        self._waiting = np.empty(0, int)
        self.shown = palette.indices(self._words)

    def update(self, pixels: np.ndarray, tolerance: int) -> Patch:
        words = _words(pixels)
        has_moved = words != self._words
        is_stale = has_moved.copy()
        is_stale[self._waiting] = True
        places = np.flatnonzero(is_stale)
        indices = self._palette.indices(words.take(places))
        gaps = self._palette.gaps(indices, self.shown.take(places))
        is_due = gaps > tolerance * has_moved.take(places)
        self._words, self._waiting = words, places[~is_due & (gaps > 0)]
        places, indices = places[is_due], indices[is_due]
        self.shown[places] = indices
        return _patch(places, indices, self._width)


def write_gif(path: Path, pictures: Iterable[tuple[np.ndarray, int]], palette: Palette) -> None:
    """Write (pixels, milliseconds) pairs."""
    screen, elapsed = None, 0
    with path.open("wb") as file:
        for pixels, duration in pictures:
            if screen is None:
                screen, offset = _Screen(palette, pixels), (0, 0)
                patch = Image.fromarray(screen.shown.reshape(pixels.shape[:2]).copy())
                patch.putpalette(palette.colors.tobytes().ljust(768, b"\0"))
                file.writelines(GifImagePlugin.getheader(patch, info={"loop": 0})[0])
            else:
                patch, offset = screen.update(pixels, _TOLERANCE if duration < _LINGERS_MS else 0)
            # A GIF counts in hundredths of a second; rounding the total keeps the pace.
            delay = round(elapsed + duration, -1) - round(elapsed, -1)
            options = {"duration": delay, "transparency": _UNCHANGED, "disposal": _LEAVE_IN_PLACE}
            chunks = GifImagePlugin.getdata(patch, offset, **options)
            file.writelines(chunks)
            chunks.clear()  # Pillow keeps the list on a class, until the next full collection
            elapsed += duration
        file.write(b";")


def _patch(places: np.ndarray, indices: np.ndarray, width: int) -> Patch:
    """The smallest image that sets the pixels at ascending flat `places`."""
    if not len(places):
        return Image.new("L", (1, 1), _UNCHANGED), (0, 0)
    top, bottom = int(places[0] // width), int(places[-1] // width)
    rows = np.full((bottom - top + 1, width), _UNCHANGED, np.uint8)
    rows.ravel()[places - top * width] = indices
    left, right = np.flatnonzero(rows.min(0) != _UNCHANGED)[[0, -1]]
    return Image.fromarray(rows[:, left : right + 1]), (int(left), top)


def _words(pixels: np.ndarray) -> np.ndarray:
    """RGBA pixels as one integer each."""
    return np.ascontiguousarray(pixels).view("<u4").ravel()


def _channels(words: np.ndarray) -> np.ndarray:
    return words.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]


def _cells(words: np.ndarray) -> np.ndarray:
    """Colours rounded to six bits a channel."""
    return (words >> 2) & 0x3F3F3F

"""A looping GIF, streamed: one palette, and only the pixels that changed."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image, ImageColor

_UNCHANGED = 255  # the transparent index
_LEAVE_IN_PLACE = 1  # GIF's disposal method


class Palette:
    """The given colours exactly, and others that suit some sample pictures."""

    def __init__(self, exact: Iterable[str], samples: list[np.ndarray]) -> None:
        fixed = np.array([ImageColor.getrgb(color) for color in dict.fromkeys(exact)], np.uint8)
        seen = np.concatenate([_distinct(_words(sample[::2])) for sample in samples])
        swatches = Image.fromarray(_channels(seen)[None])
        blends = swatches.quantize(_UNCHANGED - len(fixed), Image.Quantize.MEDIANCUT).getpalette()
        self.colors = np.concatenate([fixed, np.array(blends, np.uint8).reshape(-1, 3)])
        self._known = np.zeros(1 << 22, np.uint8)  # by cell: the nearest colour's index, plus 1
        fixed_cells = _cells(_words(np.pad(fixed, ((0, 0), (0, 1)))))
        self._known[fixed_cells[::-1]] = np.arange(len(fixed), 0, -1)

    def indices(self, words: np.ndarray) -> np.ndarray:
        """The palette index of each pixel. A colour always gets the same one."""
        cells = _cells(words)
        found = self._known.take(cells)
        if not found.all():
            new = _distinct(cells[found == 0])
            colors = self.colors.astype(np.float32)
            middles = _channels(new << 2).astype(np.float32) + 1.5
            self._known[new] = ((colors**2).sum(1) / 2 - middles @ colors.T).argmin(1) + 1
            found = self._known.take(cells)
        return found - 1


def write_gif(path: Path, pictures: Iterable[tuple[np.ndarray, int]], palette: Palette) -> None:
    """Write (pixels, milliseconds) pairs."""
    previous = shown = None
    elapsed = 0
    with path.open("wb") as file:
        for pixels, duration in pictures:
            words, shape = _words(pixels), pixels.shape[:2]
            if previous is None or shown is None:
                shown = palette.indices(words)
                patch, offset = Image.fromarray(shown.reshape(shape).copy()), (0, 0)
                patch.putpalette(palette.colors.tobytes().ljust(768, b"\0"))
                file.writelines(GifImagePlugin.getheader(patch, info={"loop": 0})[0])
            else:
                moved = np.flatnonzero(words != previous)
                indices = palette.indices(words.take(moved))
                differs = indices != shown.take(moved)
                moved, indices = moved[differs], indices[differs]
                shown[moved] = indices
                patch, offset = _patch(moved, indices, shape[1])
            # A GIF counts in hundredths of a second; rounding the total keeps the pace.
            delay = round(elapsed + duration, -1) - round(elapsed, -1)
            options = {"duration": delay, "transparency": _UNCHANGED, "disposal": _LEAVE_IN_PLACE}
            chunks = GifImagePlugin.getdata(patch, offset, **options)
            file.writelines(chunks)
            chunks.clear()  # Pillow keeps the list on a class, until the next full collection
            previous, elapsed = words, elapsed + duration
        file.write(b";")


def _patch(
    places: np.ndarray, indices: np.ndarray, width: int
) -> tuple[Image.Image, tuple[int, int]]:
    """The smallest image that sets pixels at ascending flat `places`, and its offset."""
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


def _distinct(values: np.ndarray) -> np.ndarray:
    """Like `np.unique`, but quick on the long runs that pictures have."""
    return np.unique(values[np.append(True, values[1:] != values[:-1])])

"""H.264 in an MP4, through the encoder that PyAV ships."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import numpy as np

from cwm_cli.errors import WriteError

_MILLISECOND = Fraction(1, 1000)
_BT601 = 6  # FFmpeg's number for the colour matrix that its conversion uses
# One thread gives the same bytes on any machine.
_X264_OPTIONS = {"preset": "superfast", "tune": "zerolatency", "crf": "20", "threads": "1"}


def write_mp4(
    path: Path, pictures: Iterable[tuple[np.ndarray, int]], size: tuple[int, int]
) -> None:
    """Write (pixels, milliseconds) pairs. An odd size gains a row or column, as H.264 needs."""
    import av  # slow to import, so it loads on the encoder's thread
    from av.video.reformatter import VideoReformatter

    padding = ((0, size[1] % 2), (0, size[0] % 2), (0, 0))
    name = str(path.absolute())  # FFmpeg would read a colon in a relative one as a protocol
    try:
        with av.open(name, "w", format="mp4", options={"movflags": "faststart"}) as movie:
            stream = movie.add_stream("libx264", rate=25, options=_X264_OPTIONS)
            codec = stream.codec_context
            codec.width, codec.height = size[0] + size[0] % 2, size[1] + size[1] % 2
            codec.pix_fmt, codec.colorspace = "yuv420p", _BT601
            stream.time_base = codec.time_base = _MILLISECOND
            reformatter, elapsed = VideoReformatter(), 0
            durations: dict[int | None, int] = {}  # by time of presentation

            def encode(frame: av.VideoFrame | None) -> None:
                for packet in stream.encode(frame):
                    packet.duration = durations.pop(packet.pts)
                    movie.mux(packet)

            for pixels, duration in pictures:
                even = np.pad(pixels, padding, "edge") if np.any(padding) else pixels
                frame = av.VideoFrame.from_numpy_buffer(even, format="rgba")
                frame = reformatter.reformat(frame, format="yuv420p")
                frame.pts, frame.time_base = elapsed, _MILLISECOND
                durations[elapsed] = duration
                elapsed += duration
                encode(frame)
            encode(None)
    except av.FFmpegError as error:
        raise WriteError(f"Could not encode {path.name}: {error.strerror}.") from error

"""Cutting square images out of a video at given times."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import NamedTuple

import numpy as np
from PIL import Image

from toyshift.data.images import File, resize
from toyshift.errors import UserError


class DamagedVideo(UserError):
    pass


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int


class Shot(NamedTuple):
    seconds: float
    box: Box | None = None  # None takes the whole frame


def square(box: Box, frame_width: int, frame_height: int) -> Box:
    """The box widened about its centre to a square, then slid inside the frame and capped at its size."""
    side = max(box.width, box.height)
    width, height = min(side, frame_width), min(side, frame_height)
    left = min(max(box.left - (side - box.width) // 2, 0), frame_width - width)
    top = min(max(box.top - (side - box.height) // 2, 0), frame_height - height)
    return Box(left, top, width, height)


def cut(file: File, shots: Iterable[Shot], size: int) -> Iterator[np.ndarray]:
    """The image of each shot in turn, from the nearest frame, until the shots or the video end."""
    import av
    from av.video.reformatter import VideoReformatter

    waiting = iter(shots)
    shot, start, to_rgb = next(waiting, None), None, VideoReformatter()
    try:
        # A fixed format keeps a file that is really a playlist from opening others.
        with av.open(BytesIO(file) if isinstance(file, bytes) else str(file), "r", format="mp4") as container:
            if not container.streams.video:
                raise DamagedVideo("it holds no video")
            stream = container.streams.video[0]
            stream.thread_count = 1  # every core has a clip of its own
            half_a_frame = 0.5 / (stream.average_rate or 30)
            for frame in container.decode(stream):
                start = frame.time if start is None else start
                while shot and shot.seconds <= frame.time - start + half_a_frame:
                    pixels = to_rgb.reformat(frame, format="rgb24", threads=1).to_ndarray()
                    yield resize(Image.fromarray(_crop(pixels, shot.box) if shot.box else pixels), size)
                    shot = next(waiting, None)
                if not shot:
                    return
    except av.FFmpegError as error:
        raise DamagedVideo(f"the video is damaged ({error.strerror})") from error


def _crop(pixels: np.ndarray, box: Box) -> np.ndarray:
    frame_height, frame_width, _ = pixels.shape
    if box.left >= frame_width or box.top >= frame_height:
        raise UserError(f"its boxes lie outside its {frame_width} x {frame_height} frames")
    left, top, width, height = square(box, frame_width, frame_height)
    return pixels[top : top + height, left : left + width]

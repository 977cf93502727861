"""Videos, decoded by OpenCV's FFmpeg."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from .documents import Document, Header, reporting_damage

_SEGMENT = b"\x18\x53\x80\x67"  # holds all of a Matroska file, and starts with its own length
_SLACK = 0.25  # seconds by which a whole video's stated length may pass its last frame


class Frame(NamedTuple):
    number: int
    time: float  # in seconds from the start
    pixels: np.ndarray  # (H, W, 3) RGB, upright


class Video(Document):
    """A page for each frame, upright. Frames are quick to reach only in order."""

    is_video = True
    most_pages = 2**31

    def __init__(self, file: Path | bytes, stream: BinaryIO, name: str) -> None:
        super().__init__(name)
        self._stream, self._folder = stream, None
        if isinstance(file, bytes):  # OpenCV can read a stream, but crashes as it lets go of it
            self._folder = TemporaryDirectory()
            (path := Path(self._folder.name, "video")).write_bytes(file)
        # As bytes, since it also crashes on a name that is not valid Unicode.
        self._path: Any = os.fsencode(path if isinstance(file, bytes) else file.absolute())
        self._capture, self._next = self._open(), 0

    def _open(self, *options: int) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(self._path, cv2.CAP_FFMPEG, options)
        if not capture.isOpened():
            raise InputError(f"{self.name}: the video is damaged, cut short or has no pictures")
        return capture

    def close(self) -> None:
        self._capture.release()
        if self._folder:
            self._folder.cleanup()

    def frames(self, every: float | None = None) -> Iterator[Frame]:
        """Each frame, or the first in each span of `every` seconds. A fault comes after them."""
        last_span, time = -1, 0.0
        fault = "is cut short" if self._is_cut_short() else ""
        has_failed = False  # at the end too, of a video that holds more frames than it shows
        for _ in range(self.page_count):
            if not self._capture.grab():
                has_failed = True
                continue
            self._next += 1
            time = round(self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, 3)
            fault = fault or ("has damaged frames" if has_failed else "")
            if (span := int(time / every + 1e-6) if every else self._next) != last_span:
                last_span = span
                with reporting_damage(self.page_name(self._next - 1)):
                    pixels = self._retrieved()
                yield Frame(self._next - 1, time, pixels)
        if not self._next:
            raise InputError(f"{self.name}: no frame of the video can be decoded")
        if fault:
            raise InputError(f"{self.name}: the video {fault}. It was read up to {time:g} s.")

    def _retrieved(self) -> np.ndarray:
        is_decoded, pixels = self._capture.retrieve()
        if not is_decoded:
            raise OSError("the frame cannot be decoded")
        return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB, pixels)

    @cached_property
    def _stored(self) -> tuple[int, float]:
        """How many frames the file holds, and the last one's time. Its header may only guess."""
        packets, frames, end = self._open(cv2.CAP_PROP_FORMAT, -1), 0, 0.0  # nothing is decoded
        while packets.grab():
            frames, end = frames + 1, max(end, packets.get(cv2.CAP_PROP_POS_MSEC) / 1000)
        return frames, end

    def _is_cut_short(self) -> bool:
        self._stream.seek(0)
        head, is_matroska, rest = self._stream.read(128).partition(_SEGMENT)
        if is_matroska and rest:  # its stated length is the sound's, if that goes on for longer
            width = 9 - rest[0].bit_length()
            unknown = 128**width - 1  # as in a live recording
            end = len(head) + 4 + width + (size := int.from_bytes(rest[:width]) & unknown)
            return size != unknown and end > self._stream.seek(0, os.SEEK_END)
        stated, rate = map(self._capture.get, (cv2.CAP_PROP_FRAME_COUNT, cv2.CAP_PROP_FPS))
        frames, last_time = self._stored
        return frames < stated and (last_time + _SLACK) * rate < stated - 1

    def _count_pages(self) -> int:
        return self._stored[0]

    def _header(self, number: int) -> Header:
        sides = map(self._capture.get, (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
        width, height = map(int, sides)
        return Header(width, height, 1)

    def _decode(self, number: int, least_scale: float) -> tuple[Image.Image, int]:
        if number < self._next:
            self._capture, self._next = self._open(), 0
        while self._next <= number:
            if not self._capture.grab():
                raise OSError("the video ends or is damaged before this frame")
            self._next += 1
        return Image.fromarray(self._retrieved()), 1

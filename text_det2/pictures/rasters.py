"""Files that Pillow decodes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from math import ceil
from typing import Any

from PIL import ExifTags, Image, PngImagePlugin

from .documents import UNREADABLE, Document, Header
from .exif import orientation_of
from .limits import MAX_PAGES

_ANIMATIONS = ("AVIF", "FLI", "GIF", "PNG", "WEBP")
_PNG_METADATA = (b"eXIf", b"iTXt", b"tEXt", b"zTXt")
_PREVIEW_OR_MASK = 0b101  # bits of a TIFF's NewSubfileType


def raster_document(image: Image.Image, name: str) -> Document:
    if image.format == "TIFF":
        return _Tiff(image, name)
    return (_Animation if image.format in _ANIMATIONS else _Picture)(image, name)


def load(image: Image.Image) -> None:
    """Decode an image. Pillow would map a named file, which scrambles a turned, raw TIFF."""
    pillow_file: Any = image
    filename = getattr(image, "filename", "")
    if image.format != "TIFF" or not filename:
        image.load()
        return
    pillow_file.filename = ""
    try:
        image.load()
    finally:
        pillow_file.filename = filename


class _Picture(Document):
    """One page. The other images in a JPEG or a HEIC are previews, depth maps or side views."""

    def __init__(self, image: Image.Image, name: str) -> None:
        super().__init__(name)
        self._image: Any = image
        self.format = "JPEG" if image.format == "MPO" else image.format or ""

    def close(self) -> None:
        self._image.close()

    def _count_pages(self) -> int:
        return 1

    def _seek(self, number: int) -> None:
        pass

    def _header(self, number: int) -> Header:
        return Header(self._image.width, self._image.height, orientation_of(self._image))

    def _decode(self, number: int, least_scale: float) -> tuple[Image.Image, int]:
        image = self._image
        self._seek(number)
        if least_scale <= 0.5 and image.format in ("JPEG", "MPO"):
            image.draft(None, (ceil(image.width * least_scale), ceil(image.height * least_scale)))
        load(image)
        return image, orientation_of(image)


class _Animation(_Picture):
    """A page for each frame. All have the size and orientation of the file."""

    is_animation = True

    def _count_pages(self) -> int:
        with suppress(*UNREADABLE):
            return self._image.n_frames
        whole = 0  # Pillow counts a GIF's frames by walking them, and has met the cut
        with suppress(*UNREADABLE):
            while whole <= MAX_PAGES:
                self._image.seek(whole)
                whole += 1
        return whole + 1

    def playback(self) -> dict[str, Any]:
        if self.page_count == 1:
            return {}
        # A GIF that names no number of loops plays once.
        loop = {"loop": self._image.info["loop"]} if "loop" in self._image.info else {}
        frames = (self.decode(number)[0] for number in range(self.page_count))
        return loop | {"duration": [frame.info.get("duration", 0) for frame in frames]}

    def _seek(self, number: int) -> None:
        with _naming_the_cut():
            self._image.seek(number)

    def _header(self, number: int) -> Header:
        return Header(self._image.width, self._image.height, self._orientation)

    def _decode(self, number: int, least_scale: float) -> tuple[Image.Image, int]:
        orientation = self._orientation
        return super()._decode(number, least_scale)[0], orientation

    @cached_property
    def _orientation(self) -> int:
        if self._image.format == "PNG" and self._image.fp and "exif" not in self._image.info:
            self._image.info |= _png_metadata(self._image.fp)
        return orientation_of(self._image)


def _png_metadata(stream: Any) -> dict:
    """It may follow the pixels, where Pillow would find it only by decoding them."""
    position, chunks = stream.tell(), PngImagePlugin.PngStream(stream)
    stream.seek(8)
    with suppress(*UNREADABLE):  # decoding reports damage
        while (chunk := chunks.read())[0] != b"IEND":
            kind, start, length = chunk
            if kind in _PNG_METADATA:
                chunks.call(*chunk)
            stream.seek(start + length + 4)
    stream.seek(position)
    return chunks.im_info


class _Tiff(_Picture):
    """A page for each directory, but for previews and masks."""

    @cached_property
    def _frames(self) -> list[int]:
        frames, count = [0], self._image.n_frames
        if count > MAX_PAGES:
            return [*range(count)]
        for frame in range(1, count):
            with suppress(*UNREADABLE):  # it stays a page, whose reading names the fault
                self._image.seek(frame)
                if self._image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _PREVIEW_OR_MASK:
                    continue
            frames.append(frame)
        return frames + [count] * self._is_last_link_cut()

    def _is_last_link_cut(self) -> bool:
        """Pillow takes a directory whose link to the next is missing for the last one."""
        if not (stream := self._image.fp) or not (tags := self._image.tag_v2):
            return False
        stream.seek(0)
        order: Any = "little" if stream.read(2) == b"II" else "big"
        is_big = int.from_bytes(stream.read(2), order) == 43
        count_size, tag_size, link_size = (8, 20, 8) if is_big else (2, 12, 4)
        stream.seek(tags.offset)
        tag_count = int.from_bytes(stream.read(count_size), order)
        return stream.tell() + tag_count * tag_size + link_size > stream.seek(0, os.SEEK_END)

    def _count_pages(self) -> int:
        return len(self._frames)

    def _seek(self, number: int) -> None:
        frame = self._frames[number] if number else 0
        with _naming_the_cut():
            # After a failure Pillow believes that it is at that frame, and would not try again.
            if frame and frame == self._image.tell():
                self._image.seek(0)
            self._image.seek(frame)

    def _header(self, number: int) -> Header:
        self._seek(number)
        tags = self._image.tag_v2  # Pillow's own size is already upright
        width, height = tags[ExifTags.Base.ImageWidth], tags[ExifTags.Base.ImageLength]
        return Header(width, height, orientation_of(self._image))


@contextmanager
def _naming_the_cut() -> Iterator[None]:
    """Pillow's words for it are such as "Missing dimensions" and "index out of range"."""
    try:
        yield
    except UNREADABLE as error:
        raise OSError(f"the file is cut short or damaged here ({error})") from error

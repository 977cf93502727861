"""What every kind of picture file offers."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

from PIL import Image

from ..errors import InputError, reporting_exhaustion
from .limits import MAX_PAGES

UNREADABLE = (
    EOFError,
    LookupError,
    OSError,
    RuntimeError,  # libavif's, libheif's and PDFium's
    SyntaxError,
    TypeError,
    ValueError,
    struct.error,
    Image.DecompressionBombError,
)


class Header(NamedTuple):
    """A page's stored size, and its EXIF orientation: a key of EXIF_STEPS."""

    width: int
    height: int
    orientation: int


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    """Turn a decoder's failure into an InputError that starts with `name`."""
    try:
        with reporting_exhaustion(name):
            yield
    except InputError:
        raise
    except UNREADABLE as error:
        raise InputError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


class Document(ABC):
    """An open file of one or more pages, counted from 0. Every failure is an InputError."""

    is_animation = False  # then each page is drawn over the one before
    is_video = False
    format = ""  # as Pillow names it
    most_pages = MAX_PAGES

    def __init__(self, name: str) -> None:
        self.name = name

    @cached_property
    def page_count(self) -> int:
        """Where a file is cut short, the page at the cut counts, so that reading it says so."""
        with reporting_damage(self.name):
            count = self._count_pages()
        if count > (limit := self.most_pages):
            raise InputError(f"{self.name}: it has more pages than the limit of {limit:,}")
        return count

    def page_name(self, number: int) -> str:
        return f"{self.name}, page {number}" if number else self.name

    def playback(self) -> dict[str, Any]:
        """An animation's `duration` and `loop`, as Pillow's writers take them."""
        return {}

    def header(self, number: int) -> Header:
        """A page's size and orientation. Nothing is decoded."""
        with self._reading(number):
            return self._header(number)

    def decode(self, number: int, least_scale: float = 1.0) -> tuple[Image.Image, int]:
        """A page's pixels, valid until the next call, and the orientation still to be applied.

        A JPEG may be decoded at a half, a quarter or an eighth, down to `least_scale`.
        """
        with self._reading(number):
            return self._decode(number, least_scale)

    @contextmanager
    def _reading(self, number: int) -> Iterator[None]:
        if number and not 0 < number < self.page_count:
            last = self.page_count - 1
            raise InputError(f"{self.name}: it has no page {number}, only pages 0 to {last}")
        with reporting_damage(self.page_name(number)):
            yield

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _count_pages(self) -> int: ...

    @abstractmethod
    def _header(self, number: int) -> Header: ...

    @abstractmethod
    def _decode(self, number: int, least_scale: float) -> tuple[Image.Image, int]: ...

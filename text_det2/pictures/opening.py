"""Opening a file by what it holds, whatever its name."""

import io
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from ..errors import InputError
from .documents import Document, Header, reporting_damage
from .rasters import raster_document

UNNAMED = "The picture"
# Only these containers get to FFmpeg, which would also follow a playlist to other files and hosts.
_VIDEO = re.compile(
    rb"""....(ftyp(?!he[iv]|mif|msf|avi[fs]|crx)|moov|mdat|wide)  # MP4 and QuickTime, but no HEIC
    | \x1a\x45\xdf\xa3  # Matroska and WebM
    | RIFF....AVI | FLV\x01 | OggS | \x30\x26\xb2\x75 | \0\0\x01\xba  # the last are WMV and MPEG
    | (?!GIF8)(....)?(G.{187}(....)?){5}  # transport streams""",
    re.DOTALL | re.VERBOSE,
)


@contextmanager
def open_document(file: Path | bytes) -> Iterator[Document]:
    """A picture, an animation, a video or a PDF, from its path or its contents."""
    name = UNNAMED if isinstance(file, bytes) else str(file)
    with ExitStack() as stack:
        with reporting_damage(name):
            stream: BinaryIO = io.BytesIO(file) if isinstance(file, bytes) else file.open("rb")
            if not stack.enter_context(stream).seekable():  # a pipe
                stream = io.BytesIO(file := stream.read())
            document = _identify(file, stream, name)
        stack.callback(document.close)
        yield document


def _identify(file: Path | bytes, stream: BinaryIO, name: str) -> Document:
    """OpenCV, PDFium and libheif are imported only for their own files, since that takes time."""
    start = stream.read(1024)
    if _VIDEO.match(start):
        from .video import Video

        return Video(file, stream, name)
    if start[4:8] == b"ftyp" and not start[8:12].startswith(b"avi"):
        import pillow_heif

        pillow_heif.register_heif_opener()
    if not start.startswith(b"%PDF-"):
        with suppress(Image.UnidentifiedImageError):
            image = Image.open(stream)
            if image.format != "EPS":  # Pillow would have Ghostscript run it
                return raster_document(image, name)
    if b"%PDF-" in start:  # other bytes may come first
        from .pdf import Pdf

        return Pdf(file, name)
    cause = "not a picture in a known format, or a damaged one" if start else "the file is empty"
    raise InputError(f"{name}: {cause}")


def read_header(path: Path, page: int = 0) -> Header:
    """The stored size and EXIF orientation of any page of any file, without decoding it.

    A PDF's page and a HEIC photograph are upright as stored. A fault gives an InputError.
    """
    if page > 0:
        with reporting_damage(str(path)):
            status = path.stat()
        version = status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size
        headers = _all_headers(path, version)
        if header := headers if isinstance(headers, Header) else headers.get(page):
            return header
    with open_document(path) as document:
        return document.header(page)


@lru_cache(maxsize=64)
def _all_headers(path: Path, version: tuple[int, ...]) -> dict[int, Header] | Header:
    """Finding a page takes a walk through the file, which labels would repeat for each page."""
    headers = {}
    with open_document(path) as document:
        if document.is_video:  # its frames are alike, and may be millions
            return document.header(0)
        for number in range(document.page_count):
            with suppress(InputError):
                headers[number] = document.header(number)
    return headers

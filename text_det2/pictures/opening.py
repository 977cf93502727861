"""Opening a file by what it holds, whatever its name."""

import io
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


@contextmanager
def open_document(file: Path | bytes) -> Iterator[Document]:
    """A picture, an animation or a PDF, from its path or its contents."""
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
    """PDFium and libheif are imported only for their own files, since that takes time."""
    start = stream.read(1024)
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
        if header := _all_headers(path, version).get(page):
            return header
    with open_document(path) as document:
        return document.header(page)


@lru_cache(maxsize=64)
def _all_headers(path: Path, version: tuple[int, ...]) -> dict[int, Header]:
    """Finding a page takes a walk through the file, which labels would repeat for each page."""
    headers = {}
    with open_document(path) as document:
        for number in range(document.page_count):
            with suppress(InputError):
                headers[number] = document.header(number)
    return headers

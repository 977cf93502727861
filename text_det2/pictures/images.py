"""Pictures from paths, bytes, open files, PIL images and arrays, as a viewer would show them."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from . import Document, open_document
from .documents import reporting_damage
from .exif import EXIF_STEPS, orientation_of
from .opening import UNNAMED
from .rasters import load, raster_document


class Page(NamedTuple):
    """One page of a file, counted from 0."""

    path: Path
    number: int


ImageSource = str | os.PathLike[str] | bytes | BinaryIO | Image.Image | np.ndarray | Page

_STRIP_PIXELS = 100_000
_WHITES = (1, 255, 1023, 4095, 16_383, 65_535)  # of floats, and of 8 to 16 bits


def read_image(source: ImageSource, bgr: bool = False, least_scale: float = 1.0) -> np.ndarray:
    """Upright (H, W, 3) RGB bytes. `bgr` says that an array has OpenCV's order of channels.

    Of a file with several pages this is the first, unless a `Page` says which. A JPEG file may be
    decoded at a half, a quarter or an eighth, down to `least_scale`.
    """
    if isinstance(source, np.ndarray):
        with reporting_damage(UNNAMED):
            return _from_array(source, bgr)
    if isinstance(source, Image.Image):
        with reporting_damage(name_of(source)):
            return turned_upright(to_rgb(source), orientation_of(source))
    file, number = source if isinstance(source, Page) else (source, 0)
    with open_document(path_or_contents(file)) as document:
        return read_page(document, number, least_scale, is_last_use=True)


def read_page(
    document: Document, number: int, least_scale: float = 1.0, is_last_use: bool = False
) -> np.ndarray:
    """Upright (H, W, 3) RGB bytes of a page of an open file."""
    image, orientation = document.decode(number, least_scale)
    with reporting_damage(document.page_name(number)):
        pixels = to_rgb(image)
        if is_last_use:
            image.close()  # frees Pillow's copy before another is made
        return turned_upright(pixels, orientation)


@contextmanager
def as_document(source: ImageSource) -> Iterator[Document]:
    """The pages of a file, or of a PIL image, which is left open and at its frame."""
    if not isinstance(source, Image.Image):
        with open_document(path_or_contents(source)) as document:
            yield document
        return
    frame = source.tell()
    try:
        yield raster_document(source, name_of(source))
    finally:
        with reporting_damage(name_of(source)):
            source.seek(frame)


def name_of(source: object) -> str:
    """What an error calls a picture."""
    if isinstance(source, Page):
        return f"{source.path}, page {source.number}"
    return os.fsdecode(source) if isinstance(source, str | os.PathLike) else UNNAMED


def path_or_contents(file: object) -> Path | bytes:
    if isinstance(file, str | os.PathLike):
        return Path(file)
    if isinstance(file, bytes | bytearray | memoryview):
        return bytes(file)
    if isinstance(file, io.TextIOBase):
        raise InputError('The picture\'s file is open as text. Open it with "rb".')
    if hasattr(file, "read"):
        stream: Any = file
        with reporting_damage(UNNAMED):
            if hasattr(stream, "seekable") and stream.seekable():
                stream.seek(0)  # as Pillow does, since a buffer just saved to is at its end
            return bytes(stream.read())
    advice = " OpenCV's imread gives None for a file that it cannot read." if file is None else ""
    raise InputError(
        "A picture must be a path, bytes, a binary file, a PIL image or an array, "
        f"not {'None' if file is None else type(file).__name__}.{advice}"
    )


def turned_upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    # Not Pillow's exif_transpose, which rewrites every tag and fails on one of an odd type.
    mirrors_x, mirrors_y, swaps = EXIF_STEPS[orientation]
    if mirrors_x or mirrors_y:
        pixels = cv2.flip(pixels, -1 if mirrors_x and mirrors_y else int(mirrors_x))
    return cv2.transpose(pixels) if swaps else pixels


def _from_array(array: np.ndarray, bgr: bool) -> np.ndarray:
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.dtype != np.uint8 or array.ndim not in (2, 3) or channels not in (1, 3, 4):
        raise InputError(
            "A picture array must be uint8 and (H, W), (H, W, 3) or (H, W, 4), "
            f"not {array.dtype} and {array.shape}."
        )
    if not array.size:
        raise InputError(f"The picture array is empty: {array.shape}.")
    if channels == 3:
        return np.ascontiguousarray(array[..., ::-1] if bgr else array)
    if channels == 1:
        return to_rgb(Image.fromarray(array.reshape(array.shape[:2])))
    return to_rgb(Image.fromarray(array[..., [2, 1, 0, 3]] if bgr else array))


def to_rgb(image: Image.Image) -> np.ndarray:
    """(H, W, 3) bytes of the pixels as they are stored."""
    load(image)
    if image.mode.startswith(("I", "F")):  # Pillow's conversion would clip these
        image = Image.fromarray(_in_eight_bits(np.asarray(image)))
    if image.has_transparency_data:
        image = _on_contrasting_ground(image.convert("RGBA"))
    if image.mode == "L":  # several times quicker than Pillow, for large scans
        return cv2.cvtColor(np.asarray(image), cv2.COLOR_GRAY2RGB)
    # Pillow hands a whole picture to NumPy through two more copies, at the cost of decoding it.
    pixels = np.empty((image.height, image.width, 3), np.uint8)
    rows = max(1, _STRIP_PIXELS // max(image.width, 1))
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        pixels[top : top + rows] = np.asarray(
            strip if strip.mode == "RGB" else strip.convert("RGB")
        )
    return pixels


def _in_eight_bits(values: np.ndarray) -> np.ndarray:
    """Cameras store 10 to 14 bits in 16, so white is the least usual one that fits."""
    values = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    top = float(values.max(initial=0))
    white = next((white for white in _WHITES if top <= white), top)
    return cv2.convertScaleAbs(np.maximum(values, 0, out=values), alpha=255 / white)


def _on_contrasting_ground(image: Image.Image) -> Image.Image:
    """White behind dark ink and black behind light ink, so that neither vanishes."""
    counts = np.array(image.convert("L").histogram(image.getchannel("A")))
    is_light = counts[192:].sum() > counts[:192].sum()
    return Image.alpha_composite(
        Image.new("RGBA", image.size, "black" if is_light else "white"), image
    )

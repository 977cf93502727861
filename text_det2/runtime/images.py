"""Pictures from paths, bytes, PIL images and arrays, as a viewer would show them."""

import contextlib
import io
import os
import warnings
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageOps

from ..errors import InputError


class Page(NamedTuple):
    """One page of a file, counted from 0."""

    path: Path
    number: int


ImageSource = str | os.PathLike[str] | bytes | Image.Image | np.ndarray | Page

_UNREADABLE = (OSError, EOFError, SyntaxError, TypeError, ValueError, Image.DecompressionBombError)

MAX_PIXELS = 250_000_000
_STRIP_PIXELS = 100_000


def allow_large_pictures() -> None:
    """Make Pillow's limit MAX_PIXELS. That changes the whole process, so only commands do it."""
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow warns past this, and refuses twice as many
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def read_image(source: ImageSource, bgr: bool = False) -> np.ndarray:
    """Upright (H, W, 3) RGB bytes. `bgr` says that an array has OpenCV's order of channels."""
    if isinstance(source, np.ndarray):
        return _from_array(source, bgr)
    if isinstance(source, Image.Image):
        return _to_rgb(ImageOps.exif_transpose(source))
    source, page = source if isinstance(source, Page) else (source, 0)
    name = "The picture's bytes" if isinstance(source, bytes) else os.fspath(source)
    try:
        with Image.open(io.BytesIO(source) if isinstance(source, bytes) else Path(source)) as image:
            if image.format == "EPS":  # Pillow would have Ghostscript run it
                raise Image.UnidentifiedImageError
            image.seek(page)
            ImageOps.exif_transpose(image, in_place=True)
            return _to_rgb(image)
    except Image.UnidentifiedImageError as error:
        raise InputError(f"{name}: not a picture in a known format") from error
    except _UNREADABLE as error:
        raise InputError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


def count_pages(path: Path) -> int:
    """The pages of a TIFF. The frames of other formats are animation or previews, not pages."""
    if path.suffix.lower() in (".tif", ".tiff"):
        # Reading the first page will report a damaged file.
        with contextlib.suppress(*_UNREADABLE), Image.open(path) as image:
            return getattr(image, "n_frames", 1)
    return 1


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
        return _to_rgb(Image.fromarray(array.reshape(array.shape[:2])))
    return _to_rgb(Image.fromarray(array[..., [2, 1, 0, 3]] if bgr else array))


def _to_rgb(image: Image.Image) -> np.ndarray:
    if image.mode.startswith("I;16"):  # Pillow's conversion would clip it to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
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


def _on_contrasting_ground(image: Image.Image) -> Image.Image:
    """White behind dark ink and black behind light ink, so that neither vanishes."""
    counts = np.array(image.convert("L").histogram(image.getchannel("A")))
    is_light = counts[192:].sum() > counts[:192].sum()
    return Image.alpha_composite(
        Image.new("RGBA", image.size, "black" if is_light else "white"), image
    )

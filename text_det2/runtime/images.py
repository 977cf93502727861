"""Pictures from paths, bytes, PIL images and arrays, as a viewer would show them."""

import contextlib
import io
import os
from math import ceil
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from ..errors import InputError
from ..picture_files import EXIF_STEPS, UNREADABLE, orientation_of


class Page(NamedTuple):
    """One page of a file, counted from 0."""

    path: Path
    number: int


ImageSource = str | os.PathLike[str] | bytes | Image.Image | np.ndarray | Page

_STRIP_PIXELS = 100_000
_WHITES = (1, 255, 1023, 4095, 16_383, 65_535)  # of floats, and of 8 to 16 bits


def read_image(source: ImageSource, bgr: bool = False, least_scale: float = 1.0) -> np.ndarray:
    """Upright (H, W, 3) RGB bytes. `bgr` says that an array has OpenCV's order of channels.

    A JPEG file may be decoded at a half, a quarter or an eighth, down to `least_scale`.
    """
    if isinstance(source, np.ndarray):
        return _from_array(source, bgr)
    source, page = source if isinstance(source, Page) else (source, 0)
    name = "The picture" if isinstance(source, bytes | Image.Image) else os.fspath(source)
    try:
        if isinstance(source, Image.Image):
            return turned_upright(to_rgb(source), orientation_of(source))
        with Image.open(io.BytesIO(source) if isinstance(source, bytes) else Path(source)) as image:
            if image.format == "EPS":  # Pillow would have Ghostscript run it
                raise Image.UnidentifiedImageError
            image.seek(page)
            if least_scale <= 0.5:
                image.draft(
                    None, (ceil(image.width * least_scale), ceil(image.height * least_scale))
                )
            pixels, orientation = to_rgb(image), orientation_of(image)
            image.close()  # frees Pillow's copy before another is made
        return turned_upright(pixels, orientation)
    except Image.UnidentifiedImageError as error:
        advice = ". Render its pages first, as `pdftoppm -r 200 -png` does"
        advice = advice if name.lower().endswith(".pdf") else ""
        raise InputError(f"{name}: not a picture in a known format{advice}") from error
    except UNREADABLE as error:
        raise InputError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


def turned_upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    # Not Pillow's exif_transpose, which rewrites every tag and fails on one of an odd type.
    mirrors_x, mirrors_y, swaps = EXIF_STEPS[orientation]
    if mirrors_x or mirrors_y:
        pixels = cv2.flip(pixels, -1 if mirrors_x and mirrors_y else int(mirrors_x))
    return cv2.transpose(pixels) if swaps else pixels


def count_pages(path: Path) -> int:
    """The pages of a TIFF. The frames of other formats are animation or previews, not pages."""
    if path.suffix.lower() in (".tif", ".tiff"):
        # Reading the first page will report a damaged file.
        with contextlib.suppress(*UNREADABLE), Image.open(path) as image:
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
        return to_rgb(Image.fromarray(array.reshape(array.shape[:2])))
    return to_rgb(Image.fromarray(array[..., [2, 1, 0, 3]] if bgr else array))


def to_rgb(image: Image.Image) -> np.ndarray:
    """(H, W, 3) bytes of the pixels as they are stored."""
    image.load()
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

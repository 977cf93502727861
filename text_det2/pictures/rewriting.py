"""A file written anew from its pages' pixels alone, so that nothing else of it is carried over."""

import io
import zlib
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, TiffImagePlugin

from .pdf import DOTS_PER_INCH

MAX_ANIMATION_PIXELS = 500_000_000  # of all frames together, which Pillow's writers hold
# The formats that are written, by Pillow's names.
OPTIONS: dict[str, dict[str, Any]] = {
    "AVIF": {"quality": 90, "speed": 8},
    "BMP": {},
    "GIF": {},
    "HEIF": {"quality": 90},
    "JPEG": {"quality": 95, "subsampling": 0},
    "JPEG2000": {},
    "PDF": {},
    "PNG": {"compress_level": 3},
    "PPM": {},
    "TIFF": {"compression": "tiff_adobe_deflate"},
    "WEBP": {"lossless": True, "method": 1},
}


def write_pages(
    stream: BinaryIO, format: str, pages: Iterable[np.ndarray], **playback: Any
) -> None:
    """
    Args:
        stream: for a TIFF, it must be open for reading too.
        format: a key of OPTIONS.
        pages: (H, W, 3) RGB bytes. Those of a PDF or a TIFF are held one at a time.
        playback: an animation's `duration` and `loop`, as Pillow takes them.
    """
    if format == "PDF":
        _write_pdf(stream, map(_image, pages))
    elif format == "TIFF":
        tiff = TiffImagePlugin.AppendingTiffWriter(stream)
        try:
            for page in pages:
                _image(page).save(tiff, format, **OPTIONS[format])
                tiff.newFrame()
        finally:
            io.BytesIO.close(tiff)  # its own `close` would run again, once the stream is gone
    else:
        first, *others = map(Image.fromarray, pages)
        frames = playback | {"save_all": True, "append_images": others} if others else {}
        first.save(stream, format, **OPTIONS[format], **frames)


def _image(pixels: np.ndarray) -> Image.Image:
    red, green, blue = np.moveaxis(pixels, 2, 0)
    return Image.fromarray(red if (red == green).all() and (red == blue).all() else pixels)


def _write_pdf(stream: BinaryIO, images: Iterable[Image.Image]) -> None:
    """Pillow's writer would hold every page, make each a JPEG, and add a title and dates."""
    offsets: dict[int, int] = {}

    def add(number: int, entries: str, data: bytes = b"") -> None:
        offsets[number] = stream.tell()
        stream.write(f"{number} 0 obj\n<< {entries}".encode())
        end = b" /Length %d >>\nstream\n%b\nendstream" % (len(data), data) if data else b" >>"
        stream.write(end + b"\nendobj\n")

    stream.write(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")
    for index, image in enumerate(images, 1):
        page, (width, height) = 3 * index, (side * 72 / DOTS_PER_INCH for side in image.size)
        add(
            page,
            f"/Type /Page /Parent 2 0 R /MediaBox [0 0 {width:.2f} {height:.2f}] "
            f"/Contents {page + 1} 0 R /Resources << /XObject << /Picture {page + 2} 0 R >> >>",
        )
        add(page + 1, "", f"{width:.2f} 0 0 {height:.2f} 0 0 cm /Picture Do".encode())
        coding, data = _compressed(image)
        add(
            page + 2,
            f"/Subtype /Image /Width {image.width} /Height {image.height} /BitsPerComponent 8 "
            f"/ColorSpace /Device{'Gray' if image.mode == 'L' else 'RGB'} /Filter /{coding}",
            data,
        )
    pages = [f"{number} 0 R" for number in list(offsets)[::3]]
    add(1, "/Type /Catalog /Pages 2 0 R")
    add(2, f"/Type /Pages /Count {len(pages)} /Kids [{' '.join(pages)}]")
    table = "".join(f"{offsets[number]:010} 00000 n \n" for number in sorted(offsets))
    size, start = len(offsets) + 1, stream.tell()
    stream.write(f"xref\n0 {size}\n0000000000 65535 f \n{table}".encode())
    stream.write(f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n".encode())


def _compressed(image: Image.Image) -> tuple[str, bytes]:
    """Print stays exact. A scan or a photograph is far smaller as a JPEG."""
    exact, jpeg = zlib.compress(image.tobytes(), 3), io.BytesIO()
    if max(image.size) < 65_500:
        image.save(jpeg, "JPEG", quality=90)
    is_smaller = 0 < 2 * jpeg.tell() < len(exact)
    return ("DCTDecode", jpeg.getvalue()) if is_smaller else ("FlateDecode", exact)

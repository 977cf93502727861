"""What detection and the label readers both need to know of file names."""

import re

# Also those that Pillow reads only with a plugin, so that such a picture is never passed over.
PICTURE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"}
    | {".pbm", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
)


def natural_order(name: str) -> list[str]:
    """A sort key that puts img_2 before img_10."""
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)]

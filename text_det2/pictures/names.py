"""The names of the files below a folder: which are pictures, which are hidden, in what order."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError

PICTURE_SUFFIXES = frozenset(
    {".apng", ".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jp2", ".jpe", ".jpeg"}
    | {".jpg", ".mpo", ".pbm", ".pdf", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".ogv"}
    | {".webm", ".wmv"}
)
# A folder that holds this file has `detect`'s own drawings or crops, which are never input.
OUTPUT_MARKER = ".text_det2_output"


def natural_order(name: str) -> list[str]:
    """A sort key that puts img_2 before img_10."""
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)]


def is_hidden(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name not in (".", ".."))


def walk(folder: Path) -> Iterator[str]:
    """The relative paths of the files below a folder, but for hidden ones and `detect`'s."""

    def fail(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    def is_entered(path: Path) -> bool:
        leads_back = path.is_symlink() and any(map(path.samefile, path.absolute().parents))
        return not (is_hidden(path.name) or leads_back or (path / OUTPUT_MARKER).exists())

    for parent, folders, files in os.walk(folder, onerror=fail, followlinks=True):
        folders[:] = sorted(name for name in folders if is_entered(Path(parent, name)))
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        yield from (prefix + name for name in files if not is_hidden(name))


def search_folder(folder: Path, with_videos: bool = False) -> tuple[list[str], list[str]]:
    """The relative paths of the pictures below a folder, in natural order, and of other files."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder of pictures")
    pictures: list[str] = []
    others: list[str] = []
    suffixes = PICTURE_SUFFIXES | VIDEO_SUFFIXES if with_videos else PICTURE_SUFFIXES
    for name in sorted(walk(folder)):
        (pictures if Path(name).suffix.lower() in suffixes else others).append(name)
    pictures.sort(key=lambda name: [*map(natural_order, name.casefold().split("/"))])
    return pictures, others


def list_pictures(folder: Path) -> list[str]:
    """The relative paths of the pictures and PDFs below a folder, in natural order."""
    return search_folder(folder)[0]

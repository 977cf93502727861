"""Putting records in the frame of the format that they are to be written in."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from .faults import logger
from .frames import in_frame
from .names import split_page
from .pictures import find_picture, may_be_rotated, stated_header
from .pre_labels import EDITOR_FORMATS, with_few_corners
from .records import ImageLabels


def prepare(
    records: Iterable[ImageLabels], format: str, frame: str, folder: Path
) -> list[ImageLabels]:
    """The records in `frame`, with the paths and sizes that `format` needs in `folder`."""
    prepared, unturned = [], []
    for record in records:
        record = _turned(record, format, frame, folder)
        if record.format and may_be_rotated(record):
            _refuse_unknown_rotation(record, format, frame)
            if record.frame != frame and format != "jsonl":  # which states the frame
                unturned.append(record)
        if not record.width and format in ("coco", "mmocr", "labelme", "cvat", "label_studio"):
            raise InputError(
                f"{format} needs each picture's size, and the labels of {record.name!r} do not "
                "give it. Name the folder of pictures with --images"
            )
        prepared.append(with_few_corners(record) if format in EDITOR_FORMATS else record)
    if unturned:
        logger.warning(
            "%d of the pictures, such as %r, are not at hand, so their coordinates are written as "
            "they stand. If any has an EXIF rotation, name their folder with --images.",
            len(unturned),
            unturned[0].name,
        )
    return prepared


def _turned(record: ImageLabels, format: str, frame: str, folder: Path) -> ImageLabels:
    """The record in `frame` if its picture's orientation can be had, and otherwise as it is."""
    header = stated_header(record)
    needs_path = not record.path and format in EDITOR_FORMATS
    if (needs_path or not header) and (picture := find_picture(record, folder)):
        if picture.page != record.page and (paged := split_page(record.name)):
            record = replace(record, name=paged[0])
        record, header = replace(record, path=picture.path, page=picture.page), picture.header
    return in_frame(record, header, frame) if header else record


def _refuse_unknown_rotation(record: ImageLabels, format: str, frame: str) -> None:
    """Stop where the picture is missing, and there is a sign that its rotation matters."""
    is_photograph = record.name.lower().endswith((".jpg", ".jpeg", ".jpe", ".jfif"))
    if record.format == "label_studio_coco" and is_photograph and not record.is_frame_given:
        cause = "Label Studio's COCO export has the wrong size for a picture with an EXIF rotation"
    elif record.frame == "upright" != frame and record.width and record.height:
        # Cameras store their pixels wide, and `detect`'s names once led to their pictures.
        if record.format != "jsonl" and not (is_photograph and record.height > record.width):
            return
        cause = f"its labels obey any EXIF rotation, but those of {format} do not"
    else:
        return
    raise InputError(
        f"{record.source}: the picture {record.name!r} is not found, and {cause}. Name the folder "
        f"of pictures with --images or, if none is rotated, give --frame {frame}"
    )

"""LabelMe: a JSON file for each picture, in which a shape's label is its text."""

import base64
import json
import os
import posixpath
from pathlib import Path, PureWindowsPath

from ..geometry.polygons import bounding_box
from . import shapes
from .classes import is_text_class
from .files import LabelFile
from .json_fields import extra_fields, json_region, page_field, page_of
from .names import parts_of, picture_name
from .pre_labels import as_png
from .records import DONT_CARE, ImageLabels, Region, size_of

_OUTLINES = ("polygon", "rectangle", "oriented_rectangle", "rotation", "quadrilateral")
_OTHER_SHAPES = ("circle", "line", "linestrip", "mask", "point", "points")
_UNOPENED_SUFFIXES = (".heic", ".heif", ".hif", ".pdf")
_NO_TEXT = "text"  # LabelMe has no empty label


def read(file: LabelFile, document: dict) -> list[ImageLabels]:
    if picture := document.get("imagePath"):
        folder = "" if PureWindowsPath(picture).drive else posixpath.dirname(file.relative)
        name = posixpath.normpath(posixpath.join(folder, picture.replace("\\", "/")))
    else:
        name = picture_name(file.relative)
    size = size_of(document.get("imageWidth"), document.get("imageHeight"))
    record = ImageLabels(name, [], *size, page_of(document), format="labelme")
    for number, shape in enumerate(document["shapes"], 1):
        with file.at(f"shape {number}") as place:
            if (kind := shape.get("shape_type") or "polygon") in _OUTLINES:
                record.regions.append(_region(shape, kind, place))
            elif kind in _OTHER_SHAPES:
                file.skip_shape(place, kind)
            else:
                raise ValueError(f"LabelMe has no shape_type {kind!r}")
    return [record]


def _region(shape: dict, kind: str, place: str) -> Region:
    polygon = shapes.points(shape["points"])
    if kind == "rectangle" and len(polygon) == 2:
        polygon = shapes.box(*bounding_box(polygon))
    text = label = shape["label"]
    ignore = (shape.get("flags") or {}).get("ignore") or shape.get("ignore")
    if text == DONT_CARE and "text" in shape:
        text, ignore = shape["text"], True
    elif text == _NO_TEXT:
        text = shape.get("description") or shape.get("text", text)
    region = json_region(polygon, text, ignore, shape, place)
    # Some people label with classes. The key "text" shows that `write` meant no class.
    if label and not ("text" in shape and is_text_class(str(label))):
        region.classes = (str(label),)
    return region


def _shape(region: Region) -> dict:
    label = DONT_CARE if region.ignore else region.text or _NO_TEXT
    return {
        "label": label,
        "points": shapes.plain(region.polygon),
        "group_id": None,
        "shape_type": "polygon",
        "flags": {},
        **({"text": region.text or None} if is_text_class(label) else {}),
        **extra_fields(region, for_editor=True),
    }


def write(record: ImageLabels, folder: Path | None) -> str:
    """`folder` is the one that the file goes in, or None for a zip."""
    document: dict = {
        "version": "5.0.1",
        "flags": {},
        "shapes": list(map(_shape, record.regions)),
        "imagePath": _picture_path(record, folder),
        "imageData": _picture_data(record),
        "imageHeight": record.height,
        "imageWidth": record.width,
        **page_field(record),
    }
    return json.dumps(document, indent=2)


def _picture_path(record: ImageLabels, folder: Path | None) -> str:
    if folder is None or record.path is None:
        return parts_of(record.name)[-1]
    path = record.path.parent.resolve() / record.path.name
    try:
        return Path(os.path.relpath(path, folder.resolve())).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return path.as_posix()


def _picture_data(record: ImageLabels) -> str | None:
    """The page as a PNG, where LabelMe would show another page or could not open the file."""
    path = record.path
    if path is None or not (record.page or path.suffix.lower() in _UNOPENED_SUFFIXES):
        return None
    return base64.b64encode(as_png(path, record.page)).decode()

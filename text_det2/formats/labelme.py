"""LabelMe: a JSON file for each picture, in which a shape's label is its text."""

import json
import posixpath

from ..geometry.polygons import bounding_box
from . import shapes
from .files import LabelFile
from .json_fields import extra_fields, json_region
from .names import picture_name
from .records import DONT_CARE, ImageLabels, Region, size_of

_OUTLINES = ("polygon", "rectangle", "oriented_rectangle", "rotation", "quadrilateral")
_OTHER_SHAPES = ("circle", "line", "linestrip", "mask", "point", "points")
_NO_TEXT = "text"  # LabelMe has no empty label


def read(file: LabelFile, document: dict) -> list[ImageLabels]:
    if picture := document.get("imagePath"):
        folder = posixpath.dirname(file.relative)
        name = posixpath.normpath(posixpath.join(folder, picture.replace("\\", "/")))
    else:
        name = picture_name(file.relative)
    size = size_of(document.get("imageWidth"), document.get("imageHeight"))
    record = ImageLabels(name, [], *size, format="labelme")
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
    text = shape["label"]
    ignore = (shape.get("flags") or {}).get("ignore") or shape.get("ignore")
    if text == DONT_CARE and "text" in shape:
        text, ignore = shape["text"], True
    elif text == _NO_TEXT:
        text = shape.get("description") or shape.get("text", text)
    return json_region(polygon, text, ignore, shape, place)


def write(record: ImageLabels, picture: str) -> str:
    """`picture` is the picture's path, as seen from the file."""
    document: dict = {
        "version": "5.0.1",
        "flags": {},
        "shapes": [
            {
                "label": DONT_CARE if region.ignore else region.text or _NO_TEXT,
                "points": shapes.plain(region.polygon),
                "group_id": None,
                "shape_type": "polygon",
                "flags": {},
                **({} if region.text or region.ignore else {"text": None}),
                **extra_fields(region, for_editor=True),
            }
            for region in record.regions
        ],
        "imagePath": picture,
        "imageData": None,
        "imageHeight": record.height,
        "imageWidth": record.width,
    }
    return json.dumps(document, indent=2)

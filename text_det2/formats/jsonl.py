"""What `detect` prints: a line of JSON for each picture."""

import json

from ..pictures.exif import EXIF_STEPS
from . import shapes
from .files import LabelFile, parse_json
from .json_fields import extra_fields, json_region, page_of
from .records import FRAMES, ImageLabels, size_of


def read(file: LabelFile) -> list[ImageLabels]:
    records = []
    for place, line in file.lines():
        with file.at(place):
            records.append(read_result(file, parse_json(line), place))
    return records


def read_result(file: LabelFile, result: dict, place: str) -> ImageLabels:
    size = size_of(result.get("width"), result.get("height"))
    record = ImageLabels(result["image"], [], *size, page_of(result, "page"), format="jsonl")
    record.frame = result.get("frame", "upright")
    record.orientation = int(result.get("orientation") or 0) or None
    if record.frame not in FRAMES or record.orientation not in (None, *EXIF_STEPS):
        raise ValueError("the frame is upright or stored, and the orientation is from 1 to 8")
    for number, item in enumerate(result["instances"], 1):
        with file.at(f"{place}, instance {number}") as item_place:
            polygon = shapes.points(item["polygon"])
            text, ignore = item.get("text"), item.get("ignore")
            record.regions.append(json_region(polygon, text, ignore, item, item_place))
    return record


def write(records: list[ImageLabels]) -> str:
    results = (
        {
            "image": record.name,
            "page": record.page,
            "width": record.width,
            "height": record.height,
            **({"orientation": record.orientation} if record.orientation else {}),
            **({"frame": record.frame} if record.frame != "upright" else {}),
            "instances": [
                {
                    "polygon": shapes.plain(region.polygon),
                    **extra_fields(region),
                    **({"ignore": True} if region.ignore else {}),
                }
                for region in record.regions
            ],
        }
        for record in records
    )
    return "".join(f"{json.dumps(result)}\n" for result in results)

"""MMOCR 1.x. Its detectors load pictures without their EXIF rotation."""

import json

from ..geometry.polygons import bounding_box
from . import shapes
from .files import LabelFile
from .json_fields import extra_fields, json_region
from .records import ImageLabels, size_of


def read(file: LabelFile, document: dict) -> list[ImageLabels]:
    records = []
    for number, image in enumerate(document["data_list"], 1):
        with file.at(f"image {number}"):
            size = size_of(image.get("width"), image.get("height"))
            record = ImageLabels(image["img_path"], [], *size, frame="stored", format="mmocr")
            for count, item in enumerate(image["instances"], 1):
                with file.at(f"instance {count} of {record.name}") as place:
                    outline = item.get("polygon")
                    polygon = shapes.points(outline) if outline else shapes.box(*item["bbox"])
                    text, ignore = item.get("text"), item.get("ignore")
                    record.regions.append(json_region(polygon, text, ignore, item, place))
            records.append(record)
    return records


def write(records: list[ImageLabels]) -> str:
    data_list = [
        {
            "img_path": record.name,
            "height": record.height,
            "width": record.width,
            "instances": [
                {
                    "polygon": shapes.plain(shapes.padded(region.polygon, 3).ravel()),
                    "bbox": shapes.plain(bounding_box(region.polygon)),
                    "bbox_label": 0,
                    "ignore": bool(region.ignore),
                    **extra_fields(region),
                }
                for region in record.regions
            ],
        }
        for record in records
    ]
    metainfo = {
        "dataset_type": "TextDetDataset",
        "task_name": "textdet",
        "category": [{"id": 0, "name": "text"}],
    }
    return json.dumps({"metainfo": metainfo, "data_list": data_list})

"""MMOCR 1.x. Its detectors load pictures without their EXIF rotation."""

import json

from ..geometry.polygons import bounding_box
from . import shapes
from .files import LabelFile
from .json_fields import extra_fields, json_region, page_field, page_of
from .records import ImageLabels, id_of, is_dont_care_class, size_of


def read(file: LabelFile, document: dict) -> list[ImageLabels]:
    categories = (document.get("metainfo") or {}).get("category") or []
    classes = {id_of(item["id"]): (str(item["name"]),) for item in categories}
    records = []
    for number, image in enumerate(document["data_list"], 1):
        with file.at(f"image {number}"):
            size = size_of(image.get("width"), image.get("height"))
            record = ImageLabels(image["img_path"], [], *size, page_of(image), format="mmocr")
            record.frame = "stored"
            for count, item in enumerate(image["instances"], 1):
                with file.at(f"instance {count} of {record.name}") as place:
                    outline = item.get("polygon")
                    polygon = shapes.points(outline) if outline else shapes.box(*item["bbox"])
                    text, ignore = item.get("text"), item.get("ignore")
                    region = json_region(polygon, text, ignore, item, place)
                    region.classes = classes.get(id_of(item.get("bbox_label")), ())
                    region.ignore |= any(map(is_dont_care_class, region.classes))
                    record.regions.append(region)
            records.append(record)
    return records


def write(records: list[ImageLabels]) -> str:
    data_list = [
        {
            "img_path": record.name,
            "height": record.height,
            "width": record.width,
            **page_field(record),
            "instances": [
                {
                    "polygon": shapes.flat(region.polygon),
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

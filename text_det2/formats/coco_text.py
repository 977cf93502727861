"""COCO-Text and TextOCR, which key their pictures and annotations by id."""

from . import shapes
from .files import LabelFile
from .records import ImageLabels, Region, id_of, region_of, size_of


def read(file: LabelFile, document: dict) -> list[ImageLabels]:
    by_id = {}
    for key, image in document["imgs"].items():
        with file.at(f"image {key}"):
            size = size_of(image.get("width"), image.get("height"))
            record = ImageLabels(image["file_name"], [], *size, frame="stored", format="coco_text")
            record.split, record.image_id = image.get("set"), image.get("id")
            by_id[key] = record
    for key, annotation in document.get("anns", {}).items():
        with file.at(f"annotation {key}") as place:
            if (image_id := id_of(annotation["image_id"])) not in by_id:
                raise ValueError(f"no image has the id {image_id}")
            by_id[image_id].regions.append(_region(annotation, place))
    return list(by_id.values())


def _region(annotation: dict, place: str) -> Region:
    text = annotation.get("utf8_string")
    if "points" in annotation:  # TextOCR
        return region_of(shapes.points(annotation["points"]), text, place=place, marks=(".",))
    outline = annotation.get("mask") or annotation.get("polygon")  # the second and first editions
    polygon = shapes.points(outline) if outline else shapes.sized_box(annotation["bbox"])
    return region_of(polygon, text, annotation.get("legibility") == "illegible", place=place)

"""Between label records and Detectron2's data set dictionaries."""

import logging
from collections import Counter

import numpy as np
import shapely
from detectron2.structures import BoxMode

from ..formats import ImageLabels, Region
from ..formats.coco import read_annotation
from ..formats.measures import crosses_itself
from ..geometry.polygons import bounding_box, clockwise, outline, to_shapes

logger = logging.getLogger(__name__)


def is_phrase(region: Region, level: str) -> bool:
    """Whether a region may hold several words, if its set labels this `level` of text."""
    return level == "line" or (level == "phrase" and " " in (region.text or ""))


def to_dicts(records: list[ImageLabels], name: str = "", level: str = "word") -> list[dict]:
    """Dictionaries to train on: every polygon valid, clockwise and inside its picture.

    Repairs are logged if the set has a `name`. Each annotation says whether it `is_phrase`.
    """
    repairs: Counter[str] = Counter()
    dicts = [
        {
            "file_name": str(record.path),
            "page": record.page,
            "height": record.height,
            "width": record.width,
            "image_id": number,
            "annotations": _annotations(record, level, repairs),
        }
        for number, record in enumerate(records)
    ]
    if repairs and name:
        counts = "; ".join(f"{count} {repair}" for repair, count in sorted(repairs.items()))
        logger.warning("Polygons of %s: %s. `text-det2 check` lists them.", name, counts)
    return dicts


def _annotations(record: ImageLabels, level: str, repairs: Counter[str]) -> list[dict]:
    annotations = []
    size = np.array([record.width, record.height])
    invalid = crosses_itself([region.polygon for region in record.regions])
    for region, is_invalid in zip(record.regions, invalid, strict=True):
        polygon, ignore = region.polygon, region.ignore
        box = bounding_box(polygon)
        if is_invalid or (box[:2] < 0).any() or (box[2:] > size).any():
            frame, shape = shapely.box(0, 0, *size), to_shapes([polygon])[0]
            repair = "repaired for crossing" if is_invalid else "cut at the picture's edge"
            if shape.is_empty:
                shape = shapely.multipoints(polygon).convex_hull.buffer(0.5, cap_style="square")
                repair, ignore = "without area made don't-care", True
            repaired = outline(shape & frame)
            repairs["outside the picture left out" if repaired is None else repair] += 1
            if repaired is None:
                continue
            polygon, box = repaired, bounding_box(repaired)
        annotations.append(
            {
                "bbox": box.tolist(),
                "bbox_mode": BoxMode.XYXY_ABS,
                "category_id": 0,
                "segmentation": [clockwise(polygon).ravel().tolist()],
                "iscrowd": int(ignore),
                "is_phrase": is_phrase(region, level),
                "text": region.text,
            }
        )
    return annotations


def annotated_region(annotation: dict) -> Region:
    """A Detectron2 annotation, whether it has polygons, RLE or only a box."""
    if (pieces := annotation.get("segmentation")) and not isinstance(pieces, dict):
        pieces = [np.ravel(piece).tolist() for piece in pieces]
        return read_annotation(annotation | {"segmentation": pieces})
    box = np.array([annotation["bbox"]], float)
    box = BoxMode.convert(box, annotation["bbox_mode"], BoxMode.XYXY_ABS)
    box = BoxMode.convert(box, BoxMode.XYXY_ABS, BoxMode.XYWH_ABS)
    return read_annotation(annotation | {"bbox": box[0].tolist()})


def from_dicts(dicts: list[dict]) -> list[ImageLabels]:
    """The records of any data set in Detectron2's standard form."""
    records = []
    for picture in dicts:
        regions = [*map(annotated_region, picture.get("annotations", []))]
        size, page = (picture.get("width"), picture.get("height")), picture.get("page", 0)
        records.append(ImageLabels(picture["file_name"], regions, *size, page=page))
    return records

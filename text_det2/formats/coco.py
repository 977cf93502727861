"""COCO, with the additions of AdelaiDet and CVAT, and COCO's list of results."""

import json
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..geometry.polygons import bounding_box, signed_area
from . import shapes
from .cvat import from_attributes
from .files import LabelFile
from .json_fields import extra_fields, json_region, page_field, page_of
from .records import ImageLabels, Region, id_of, is_dont_care_class, is_true, size_of

# (9, 4): a cubic curve's points at every eighth of the way, from its control points.
_BERNSTEIN = np.array(
    [[math.comb(3, k) * t**k * (1 - t) ** (3 - k) for k in range(4)] for t in np.arange(9) / 8]
)


def read(file: LabelFile, document: dict) -> list[ImageLabels]:
    info = document.get("info")
    is_label_studio = isinstance(info, dict) and info.get("contributor") == "Label Studio"
    format = "label_studio_coco" if is_label_studio else "coco"
    names = {id_of(item["id"]): str(item.get("name")) for item in document.get("categories") or []}
    by_id: dict[Any, ImageLabels] = {}
    for number, image in enumerate(document["images"], 1):
        with file.at(f"image {number}"):
            if (key := id_of(image["id"])) in by_id:
                raise ValueError(f"the id {image['id']!r} is taken by an earlier image")
            size = size_of(image.get("width"), image.get("height"))
            record = ImageLabels(image["file_name"], [], *size, page_of(image), format=format)
            record.image_id, record.categories = image["id"], names
            by_id[key] = record
    ignored = {key for key, name in names.items() if is_dont_care_class(name)}
    classes = {key: (name,) for key, name in names.items()}

    for number, annotation in enumerate(document.get("annotations", []), 1):
        place = f"annotation {number}"
        try:
            if (key := id_of(annotation["image_id"])) not in by_id:
                raise ValueError(f"no image has the id {annotation['image_id']!r}")
            category = id_of(annotation.get("category_id"))
            region = read_annotation(annotation, place, category in ignored)
            region.classes = classes.get(category, ())
            # Label Studio shows a picture upright, but scales polygons by its stored size.
            region.is_stretched = is_label_studio and bool(annotation.get("segmentation"))
            by_id[key].regions.append(region)
        except Exception:
            with file.at(place):  # entered only now, as this loop may run a million times
                raise
    return _newest(file, by_id.values()) if is_label_studio else list(by_id.values())


def _newest(file: LabelFile, records: Iterable[ImageLabels]) -> list[ImageLabels]:
    """Label Studio lists a picture again for each of its annotations, the newest first."""
    by_name: dict[str, ImageLabels] = {}
    for record in records:
        if by_name.setdefault(record.name, record) is not record:
            file.skip_older_annotations(record.name)
    return list(by_name.values())


def read_results(file: LabelFile, document: list) -> list[ImageLabels]:
    """Records without names, which only the ids of COCO ground truth can place."""
    by_id: dict[Any, ImageLabels] = {}
    for number, annotation in enumerate(document, 1):
        with file.at(f"result {number}") as place:
            if (key := id_of(annotation["image_id"])) not in by_id:
                by_id[key] = ImageLabels("", format="coco_results", image_id=annotation["image_id"])
            region = read_annotation(annotation, place)
            region.classes = (id_of(annotation.get("category_id")),)  # only the truth has its name
            by_id[key].regions.append(region)
    return list(by_id.values())


def read_annotation(annotation: dict, place: str = "", is_ignored: bool = False) -> Region:
    get = annotation.get
    text = get("text", get("transcription"))
    if "rec" in annotation and text is None:
        codes = map(int, annotation["rec"])
        text = "".join(chr(32 + code) if code < 95 else "\ufffd" for code in codes if code != 96)
    crowd, rotation = get("iscrowd"), 0.0
    if attributes := get("attributes"):
        attribute_text, flagged = from_attributes(attributes)
        text = attribute_text if text is None else text
        is_ignored = is_ignored or flagged
        rotation = math.radians(float(attributes.get("rotation") or 0))
        if isinstance(get("segmentation"), dict):
            crowd = False  # CVAT sets iscrowd on every mask
    flag = get("ignore")
    if is_ignored or (crowd and is_true(crowd)) or (flag and is_true(flag)):
        ignore: bool | None = True
    else:
        ignore = False if flag is False else None
    return json_region(_polygon(annotation, rotation), text, ignore, annotation, place)


def _polygon(annotation: dict, rotation: float) -> np.ndarray:
    if segmentation := annotation.get("segmentation"):
        if isinstance(segmentation, dict):
            # A model may give a box with an empty mask, and the box then stands for it.
            if (mask := decode_rle(segmentation)).any() or "bbox" not in annotation:
                return shapes.mask_outline(mask)
        elif not isinstance(segmentation[0], list) or len(segmentation[0]) == 2 < len(segmentation):
            return shapes.points(segmentation)  # a bare polygon, flat or in pairs
        elif not rotation and any(segmentation):
            return shapes.joined([shapes.points(piece) for piece in segmentation if piece])
    if "bezier_pts" in annotation:
        controls = shapes.points(annotation["bezier_pts"])
        if len(controls) != 8:
            raise ValueError(f"bezier_pts has {len(controls)} points, not 8")
        return (_BERNSTEIN @ controls.reshape(2, 4, 2)).reshape(-1, 2)
    return shapes.turned(shapes.sized_box(annotation["bbox"]), rotation)


def decode_rle(rle: dict) -> np.ndarray:
    """Not by pycocotools, which fills a mask from stray memory if its runs fall short."""
    height, width = rle["size"]
    runs = rle["counts"]
    if not isinstance(runs, list):
        runs = _unpack(runs if isinstance(runs, bytes) else runs.encode())
    return shapes.mask_from_runs(runs, width, height).T  # the runs go down the columns


def _unpack(packed: bytes) -> list[int]:
    """Each run is a signed number in groups of five bits, and most are less the run two before."""
    runs: list[int] = []
    value = shift = 0
    for byte in packed:
        group = byte - ord("0")
        value |= (group & 0x1F) << shift
        shift += 5
        if shift > 64:
            raise ValueError("the mask's runs are damaged")
        if not group & 0x20:
            value -= 1 << shift if group & 0x10 else 0
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def write(records: list[ImageLabels]) -> str:
    images = []
    annotations: list[dict] = []
    for image_id, record in enumerate(records, 1):
        size = {"width": record.width, "height": record.height}
        images.append({"id": image_id, "file_name": record.name, **size, **page_field(record)})
        for region in record.regions:
            left, top, right, bottom = bounding_box(region.polygon)
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": image_id,
                    "category_id": 1,
                    "segmentation": [shapes.flat(region.polygon)],
                    "bbox": shapes.plain(np.array([left, top, right - left, bottom - top])),
                    "area": round(abs(float(signed_area(region.polygon))), 3),
                    "iscrowd": int(region.ignore),  # Detectron2 refuses a true `ignore`
                    **extra_fields(region),
                }
            )
    categories = [{"id": 1, "name": "text"}]
    document = {"info": {}, "images": images, "annotations": annotations, "categories": categories}
    return json.dumps(document)  # in ASCII, as pycocotools opens files in the locale's encoding

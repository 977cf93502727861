"""Reading labels."""

import json
import re
from pathlib import Path

import numpy as np
from PIL import Image

from .records import ImageLabels, Region


def read_labels(path: str | Path, images: str | Path | None = None) -> list[ImageLabels]:
    """The labels at `path`, with each picture's path and size if `images` is given."""
    path = Path(path)
    if path.is_dir():
        records = [_read_points(file) for file in sorted(path.glob("*.txt"))]
    elif path.suffix == ".json":
        records = _read_coco(json.loads(path.read_bytes()))
    else:
        records = [_read_result(json.loads(line)) for line in path.read_bytes().splitlines()]
    if images is not None:
        pictures = {picture.stem: picture for picture in Path(images).iterdir()}
        for record in records:
            record.path = pictures[Path(record.name).stem]
            with Image.open(record.path) as picture:
                record.width, record.height = picture.size
    return records


def _read_points(file: Path) -> ImageLabels:
    record = ImageLabels(re.sub("^(gt|res)_", "", file.stem))
    for line in file.read_text("utf-8-sig").split("\n"):
        if line.strip():
            fields = line.split(",")
            count = 8 if file.name.startswith("gt_") else 0
            if not count:
                while count < len(fields) - 1 and re.fullmatch(r"-?[\d.]*\d", fields[count]):
                    count += 1
                count -= count % 2
            text = ",".join(fields[count:])
            points = np.array(fields[:count], float).reshape(-1, 2)
            record.regions.append(Region(points, text, text == "###"))
    return record


def _read_coco(data: dict) -> list[ImageLabels]:
    records = {
        image["id"]: ImageLabels(image["file_name"], [], image["width"], image["height"])
        for image in data["images"]
    }
    for word in data["annotations"]:
        points = np.array(word["segmentation"][0], float).reshape(-1, 2)
        records[word["image_id"]].regions.append(Region(points, None, bool(word.get("iscrowd"))))
    return list(records.values())


def _read_result(data: dict) -> ImageLabels:
    regions = [
        Region(np.array(word["polygon"], float), score=word["score"], quad=np.array(word["quad"]))
        for word in data["instances"]
    ]
    return ImageLabels(data["image"], regions, data["width"], data["height"])

"""Detections in large, cluttered parts of validation pictures that have no labelled text.

DETECTRON2_DATASETS=... python benchmarks/false_alarms.py [--model M] [--keep FOLDER]
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import shapely
from detectron2.data import DatasetCatalog
from PIL import Image

from text_det2 import TextDetector, plugin  # noqa: F401  (registers the data sets)
from text_det2.pictures.images import read_image

LEAST_SHARE = 0.25  # of the picture's area
LEAST_EDGES = 0.04  # of the part's pixels


def text_free_part(record: dict, rng: np.random.Generator) -> np.ndarray | None:
    """The largest of many random windows that touch no label, don't-care ones included."""
    size = np.array([record["width"], record["height"]])
    sides = rng.uniform(0.35, 1, (3000, 2)) * size
    corners = rng.random((3000, 2)) * (size - sides)
    windows = shapely.box(*corners.T, *(corners + sides).T)
    text = shapely.union_all([shapely.box(*word["bbox"]) for word in record["annotations"]])
    areas = shapely.area(windows) * ~shapely.dwithin(windows, text, 8)
    if areas.max() < LEAST_SHARE * size.prod():
        return None
    left, top, right, bottom = map(int, windows[areas.argmax()].bounds)
    part = np.ascontiguousarray(read_image(record["file_name"])[top:bottom, left:right])
    return part if (cv2.Canny(part, 60, 140) > 0).mean() >= LEAST_EDGES else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="pan")
    parser.add_argument("--keep", type=Path, help="draw the parts with alarms here")
    arguments = parser.parse_args()
    rng = np.random.default_rng(0)
    records = DatasetCatalog.get("icdar2015_val") + DatasetCatalog.get("total_text_val")
    parts = [part for record in records if (part := text_free_part(record, rng)) is not None]
    alarms = 0
    for number, result in enumerate(TextDetector(arguments.model).map(parts)):
        alarms += len(result.instances)
        if arguments.keep and result.instances:
            arguments.keep.mkdir(parents=True, exist_ok=True)
            Image.fromarray(result.draw()).save(arguments.keep / f"{number}.png")
    print(f"{alarms} false alarms in {len(parts)} parts: {alarms / len(parts):.2f} a picture")


if __name__ == "__main__":
    main()

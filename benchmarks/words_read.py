"""The share of labelled words left unread, with one recogniser behind different detectors.

DETECTRON2_DATASETS=... python benchmarks/words_read.py [SET...] [--model M]... [--margin M]...
    [--keep FOLDER]

Needs Detectron2. PP-OCRv6-small's recogniser reads our default line crops, those of PP-OCR's own
detector, and the labels' own boxes, which give the ceiling. reading.py compares whole pipelines.

The protocol is `words_read`. Words in scripts that the recogniser lacks are left out.
"""

import argparse
import os
import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import shapely
from detectron2.data import MetadataCatalog
from peer import open_peer
from rapidocr.utils.process_img import get_rotate_crop_image

from text_det2 import TextDetector, plugin  # noqa: F401  (registers the data sets)
from text_det2.formats import ImageLabels, Region
from text_det2.geometry.crops import straighten
from text_det2.geometry.instance import TextInstance
from text_det2.geometry.polygons import bounding_box
from text_det2.geometry.quads import quads_of, side_lengths, start_at_top_left
from text_det2.layout.direction import directed
from text_det2.metrics import evaluate
from text_det2.metrics.words_read import words_of
from text_det2.pictures.images import read_image
from text_det2.reading.rapidocr import RapidOcr
from text_det2.reading.recognition import text_of
from text_det2.runtime.result import CROP_MARGIN

# Each set, and the most pictures taken from it: a page has hundreds of words.
SETS = {
    "sroie_val": 26,
    "born_digital_val": 100,
    "mlt2017_val": 100,
    "pdf_pages_val": 14,
    "web_pages_val": 20,
    "photographed_pages_val": 30,
}
CAUSES = ("missed", "cut", "joined", "misread")
READABLE = re.compile("[0-9a-zà-ž\u3040-\u30ff\u4e00-\u9fff]+")


def readable_part(region: Region) -> Region:
    words = [] if region.ignore else [*filter(READABLE.fullmatch, words_of(region.text))]
    return replace(region, text=" ".join(words), ignore=not words)


def our_crops(detectors: dict, margins: list[float], image: np.ndarray) -> dict[str, tuple]:
    results = {model: detector(image) for model, detector in detectors.items()}
    return {
        f"{model} at {margin}": (
            [line.polygon for line in found.lines],
            found.crops("line", margin),
        )
        for (model, found), margin in product(results.items(), margins)
    }


def peer_crops(peer, image: np.ndarray) -> tuple[list, list]:
    boxes = peer(np.ascontiguousarray(image[..., ::-1])).boxes
    boxes = [] if boxes is None else list(boxes.astype(np.float32))
    return boxes, [get_rotate_crop_image(image, box.copy()) for box in boxes]


def label_crops(regions: list, image: np.ndarray) -> tuple[list, list]:
    polygons = [region.polygon for region in regions]
    pairs = zip(polygons, start_at_top_left(quads_of(polygons)), strict=True)
    words = directed([TextInstance(*pair, 1.0) for pair in pairs])
    return polygons, [straighten(image, word.polygon, word.quad, CROP_MARGIN) for word in words]


def unread(read, regions: list, polygons: list, crops: list) -> list[tuple[int, str, int, str]]:
    """For each region that lost words: its index, the cause, their count, and what was read."""
    texts = [text_of(transcript) for transcript in read(crops, is_retry=False)]
    sides = regions, [*map(Region, polygons, texts)]
    evaluation = evaluate(*([ImageLabels("picture", side)] for side in sides), "words_read")
    labelled, found = evaluation.scene.truth_shapes, evaluation.scene.found_shapes
    # Each region's own match comes before those of the detections on it.
    matches = {m.truth[0]: m for m in reversed(evaluation.matches)}
    losses = []
    for index, region in enumerate(regions):
        near, credit = (
            ([*matches[index].found], matches[index].recall) if index in matches else ([], 0)
        )
        if lost := len(words_of(region.text)) - credit:
            cause = cause_of(region.polygon, labelled[index], found[near], [crops[c] for c in near])
            losses.append((index, cause, lost, " | ".join(texts[column] for column in near)))
    return losses


def cause_of(polygon: np.ndarray, label, found: np.ndarray, crops: list) -> str:
    if not len(found):
        return "missed"
    height = side_lengths(quads_of([polygon]))[1][0]
    if (label - shapely.union_all(found).buffer(0.25 * height)).area > 0.05 * label.area:
        return "cut"
    return "joined" if max(len(crop) for crop in crops) > 2.6 * height else "misread"


def keep(path: Path, image: np.ndarray, polygon: np.ndarray, found: list) -> None:
    """The surroundings of a lost word, with its label in green and our lines in red."""
    drawn = cv2.polylines(
        image.copy(), [p.round().astype(np.int32) for p in found], True, (255, 0, 0)
    )
    cv2.polylines(drawn, [polygon.round().astype(np.int32)], True, (0, 200, 0))
    left, top, right, bottom = (
        (bounding_box(polygon) + np.array([-60, -30, 60, 30])).clip(0).astype(int)
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), drawn[top:bottom, left:right, ::-1])


def records_of(name: str) -> list[ImageLabels]:
    """An even sample of a set's pictures that have words to read."""
    records = sorted(MetadataCatalog.get(name).read_labels(), key=lambda record: record.name)
    records = records[:: -(-len(records) // SETS.get(name, len(records)))]
    records = [replace(r, regions=[*map(readable_part, r.regions)]) for r in records]
    return [record for record in records if any(region.text for region in record.regions)]


def pictures_of(name: str):
    """Each picture's name, its pixels, and the regions that have words to read."""
    for record in records_of(name):
        yield record.path.stem, read_image(record.path), [r for r in record.regions if r.text]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SETS))
    parser.add_argument("--model", action="append", help="may be repeated; by default pan")
    parser.add_argument("--margin", action="append", type=float, help="of our crops, likewise")
    parser.add_argument("--keep", type=Path, help="draw each of our losses here")
    arguments = parser.parse_args()
    detectors = {model: TextDetector(model) for model in arguments.model or ["pan"]}
    peer, read = open_peer(), RapidOcr([], "cpu", os.process_cpu_count(), is_quick=False)
    for name in arguments.sets:
        total, lost = 0, defaultdict(Counter)
        for stem, image, regions in pictures_of(name):
            total += sum(len(words_of(region.text)) for region in regions)
            ours = our_crops(detectors, arguments.margin or [CROP_MARGIN], image)
            sides = ours | {
                "PP-OCR": peer_crops(peer, image),
                "labels": label_crops(regions, image),
            }
            for side, (polygons, crops) in sides.items():
                counts = lost[side]
                for index, cause, count, _ in unread(read, regions, polygons, crops):
                    counts[cause] += count
                    if arguments.keep and side in ours:
                        path = (
                            arguments.keep / Path(side).name / name / cause / f"{stem}_{index}.png"
                        )
                        keep(path, image, regions[index].polygon, polygons)
        print(f"{name}, {total} words")
        for side, counts in lost.items():
            causes = ", ".join(f"{counts[cause]} {cause}" for cause in CAUSES)
            print(f"  {side}: {counts.total() / total:.1%} unread ({causes})", flush=True)


if __name__ == "__main__":
    main()

"""The share of labelled words left unread, with one recogniser behind different detectors.

DETECTRON2_DATASETS=... python benchmarks/words_read.py [SET...] [--model M]... [--margin M]...
    [--keep FOLDER]

Needs Detectron2 and `pip install rapidocr`. PP-OCRv6-small's recogniser reads our default line
crops, those of PP-OCR's own detector, and the labels' own boxes, which give the ceiling.

A word is read if a crop on its region gives it, ignoring case, signs and spaces. Each Chinese or
Japanese character is a word. Words in scripts that the recogniser lacks are left out.
"""

import argparse
import re
import unicodedata
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import shapely
from detectron2.data import MetadataCatalog
from peer import open_peer
from rapidocr import RapidOCR
from rapidocr.utils.process_img import get_rotate_crop_image

from text_det2 import TextDetector, plugin  # noqa: F401  (registers the data sets)
from text_det2.geometry.crops import straighten
from text_det2.geometry.instance import TextInstance
from text_det2.geometry.polygons import bounding_box, overlaps, to_shapes
from text_det2.geometry.quads import quads_of, side_lengths, start_at_top_left
from text_det2.layout.direction import directed
from text_det2.pictures.images import read_image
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
UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
WORD = re.compile(f"[{UNSPACED}]|[^\\s{UNSPACED}]+")


def plain(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def words_of(text: str) -> list[str]:
    words = [plain(word) for word in WORD.findall(text)]
    return [word for word in words if re.fullmatch(f"[0-9a-zà-ž{UNSPACED}]+", word)]


def open_recogniser():
    # Its default pads each crop to a width of 320, which is slower and reads no better.
    engine = RapidOCR(params={"Global.log_level": "error", "Rec.rec_img_shape": [3, 48, 64]})

    def read(crop: np.ndarray) -> str:
        return engine.recognize_txt([np.ascontiguousarray(crop[..., ::-1])]).txts[0]

    return read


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
    labelled, found = to_shapes([region.polygon for region in regions]), to_shapes(polygons)
    rows, columns, shared = overlaps(labelled, found)
    on_it = shared > 0.3 * np.minimum(shapely.area(labelled[rows]), shapely.area(found[columns]))
    rows, columns = rows[on_it], columns[on_it]
    texts = {column: read(crops[column]) for column in set(columns)}
    losses = []
    for index, region in enumerate(regions):
        near = columns[rows == index]
        text = " ".join(plain(texts[column]) for column in near)
        wanted = Counter(words_of(region.text))
        if lost := sum(max(0, count - text.count(word)) for word, count in wanted.items()):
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


def pictures_of(name: str):
    """Each picture's name, its pixels, and the regions that have words to read."""
    records = sorted(MetadataCatalog.get(name).read_labels(), key=lambda record: record.name)
    for record in records[:: -(-len(records) // SETS.get(name, len(records)))]:
        if regions := [r for r in record.regions if not r.ignore and words_of(r.text or "")]:
            yield record.path.stem, read_image(record.path), regions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SETS))
    parser.add_argument("--model", action="append", help="may be repeated; by default pan")
    parser.add_argument("--margin", action="append", type=float, help="of our crops, likewise")
    parser.add_argument("--keep", type=Path, help="draw each of our losses here")
    arguments = parser.parse_args()
    detectors = {model: TextDetector(model) for model in arguments.model or ["pan"]}
    peer, read = open_peer(), open_recogniser()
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

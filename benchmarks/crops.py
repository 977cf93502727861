"""How often RapidOCR's recogniser misreads our crops, by margin, and its own detector's.

python benchmarks/crops.py LABELS IMAGES [--pictures GLOB] [--margins 0 0.1 ...]

Run it where both text_det2 and `rapidocr onnxruntime` are installed. Each side's error is the
share of all counted words that it did not read, so a word that was not found is an error too.
A word is read if a crop covers half of it and the recogniser gives it, ignoring case and signs.
The peer finds lines and may read them without spaces, so the lenient figure also accepts a word
that is only part of what was read.
"""

import argparse
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import shapely
from peer import open_peer
from rapidocr import RapidOCR
from rapidocr.utils.process_img import get_rotate_crop_image

from text_det2 import TextDetector
from text_det2.formats import read_labels
from text_det2.geometry.polygons import overlaps, to_shapes


def plain(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


def misread(recogniser: RapidOCR, words: list, polygons: list, crops: list) -> np.ndarray:
    """(W, 2): whether each word was missed, strictly and leniently. Crops are BGR."""
    shapes = to_shapes([word.polygon for word in words])
    rows, columns, shared = overlaps(shapes, to_shapes(polygons))
    covering = shared >= shapely.area(shapes[rows]) / 2
    texts = {
        index: recogniser.recognize_txt([np.ascontiguousarray(crops[index])]).txts[0]
        for index in set(columns[covering])
    }
    missed = np.ones((len(words), 2), dtype=bool)
    for row, column in zip(rows[covering], columns[covering], strict=True):
        wanted, read = plain(words[row].text), texts[column]
        missed[row] &= [wanted not in map(plain, [read, *read.split()]), wanted not in plain(read)]
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("images", type=Path)
    parser.add_argument("--pictures", default="*")
    parser.add_argument("--margins", type=float, nargs="+", default=[0, 0.1, 0.2, 0.3])
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    ours, peer = TextDetector(), open_peer()
    recogniser = RapidOCR(params={"Global.log_level": "error"})
    missed = defaultdict(list)
    for record in read_labels(arguments.labels, arguments.images, role="truth"):
        words = [word for word in record.regions if not word.ignore and plain(word.text or "")]
        if not words or not record.path.match(arguments.pictures):
            continue
        result = ours(record.path)
        polygons = [word.polygon for word in result.instances]
        for margin in arguments.margins:
            crops = [crop[..., ::-1] for crop in result.crops(margin=margin)]
            missed[f"margin {margin}"].extend(misread(recogniser, words, polygons, crops))
        if not arguments.no_peer:
            boxes = [] if (found := peer(record.path).boxes) is None else list(found)
            bgr = np.ascontiguousarray(result.image[..., ::-1])
            crops = [get_rotate_crop_image(bgr, box.astype(np.float32)) for box in boxes]
            missed["peer"].extend(misread(recogniser, words, boxes, crops))
    for side, rows in missed.items():
        strict, lenient = 100 * np.mean(rows, axis=0)
        print(f"{side}: {strict:.1f}% of {len(rows)} words not read, leniently {lenient:.1f}%")


if __name__ == "__main__":
    main()

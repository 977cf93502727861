"""How fast labels are read and scored, as CPU time and as ratios from one run.

python benchmarks/labels.py [--reference FOLDER] [--words 1000000]

FOLDER holds icdar2015_gt.zip and icdar2015_pixellink.zip. The other cases are generated.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from text_det2.formats import ImageLabels, Region, read_labels, write_labels
from text_det2.geometry.quads import box_corners
from text_det2.metrics import evaluate

PROTOCOLS = ("iou", "tiou", "icdar2013_deteval", "total_text_deteval")


def seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of several runs, not counting the freeing of the result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = job()
        times.append(time.process_time() - start)
        del result
    return min(times)


def read_and_score(truth: Path, found: Path, protocol: str = "iou") -> dict:
    records = read_labels(truth, role="truth"), read_labels(found, role="detections")
    return evaluate(*records, protocol).summary()


def write_case(folder: Path, pictures: int, words: int) -> tuple[Path, Path]:
    """Words set so close that most detections also touch a neighbour."""
    generator = np.random.default_rng(0)
    corners = np.array([[62 * (word % 50), 22 * (word // 50)] for word in range(words)]) + 20
    quads = box_corners(np.hstack([corners, corners + np.array([60, 20])])).astype(float)
    truth, found = [], []
    for picture in range(pictures):
        moved = quads + generator.normal(0, 3, quads.shape)
        truth.append(ImageLabels(f"img_{picture}", [Region(quad, "word") for quad in quads]))
        found.append(
            ImageLabels(f"img_{picture}", [Region(q, score=generator.random()) for q in moved])
        )
    return (
        write_labels(truth, "icdar2015_labels", folder / f"gt_{pictures}_{words}.zip"),
        write_labels(found, "mlt", folder / f"res_{pictures}_{words}.zip"),
    )


def growth(folder: Path, title: str, small: tuple[int, int], large: tuple[int, int]) -> None:
    cases = write_case(folder, *small), write_case(folder, *large)
    for protocol in PROTOCOLS:
        first, second = (seconds(partial(read_and_score, *case, protocol), 2) for case in cases)
        print(f"{title}, {protocol}: {first:.2f} s to {second:.2f} s, {second / first:.1f} times")


def coco_reading(folder: Path, words: int) -> None:
    path = folder / "coco.json"
    images = [
        {"id": number, "file_name": f"{number}.jpg", "width": 1280, "height": 720}
        for number in range(words // 50 + 1)
    ]
    annotations = [
        {
            "id": number,
            "image_id": number // 50,
            "category_id": 1,
            "segmentation": [[x := number % 1000, 10, x + 60, 10, x + 60, 30, x, 30]],
            "bbox": [x, 10, 60, 20],
            "area": 1200,
            "iscrowd": 0,
            "text": "word",
        }
        for number in range(words)
    ]
    path.write_text(json.dumps({"images": images, "annotations": annotations}))
    del annotations
    plain = seconds(lambda: json.loads(path.read_text()), 2)
    ours = seconds(lambda: read_labels(path), 2)
    print(
        f"COCO, {words:,} words: {ours:.2f} s, {ours / plain:.2f} times json.load's {plain:.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", type=Path)
    parser.add_argument("--words", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if reference := arguments.reference:
        case = reference / "icdar2015_gt.zip", reference / "icdar2015_pixellink.zip"
        print(f"ICDAR 2015, read and scored: {seconds(partial(read_and_score, *case), 5):.3f} s")
    with tempfile.TemporaryDirectory() as folder:
        growth(Path(folder), "1,000 to 10,000 pictures of 8 words", (1000, 8), (10_000, 8))
        growth(Path(folder), "500 to 5,000 words in a picture", (1, 500), (1, 5000))
        coco_reading(Path(folder), arguments.words)


if __name__ == "__main__":
    main()

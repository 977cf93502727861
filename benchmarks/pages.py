"""F on real documents, level and turned. Needs Poppler's pdftoppm and pdftotext.

python benchmarks/pages.py FILE.pdf:PAGE... [--dpi 200] [--model M] [--keep FOLDER]

The truth is the PDF's word boxes, each shrunk to its ink. A token with no letter or digit,
such as a bullet or a row of dots, is don't-care.
"""

import argparse
import html
import io
import re
import subprocess
from pathlib import Path

import cv2
import numpy as np
import shapely
from PIL import Image

from text_det2 import TextDetector
from text_det2.data.views import whole_view
from text_det2.formats import ImageLabels, Region, write_labels
from text_det2.geometry.polygons import to_shapes
from text_det2.geometry.quads import box_corners
from text_det2.metrics import evaluate

WORD = re.compile(r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>')


def render(page: str, dpi: int) -> tuple[np.ndarray, list[Region]]:
    path, number = page.rsplit(":", 1)
    pages = ["-f", number, "-l", number, "-r", str(dpi)]
    picture = Image.open(io.BytesIO(subprocess.check_output(["pdftoppm", *pages, path])))
    listing = subprocess.check_output(["pdftotext", *pages, "-bbox", path, "-"], text=True)
    ink, words = np.asarray(picture.convert("L")) < 200, []
    for *box, text in WORD.findall(listing):
        left, top, right, bottom = (max(0, round(float(value))) for value in box)
        x, y, width, height = cv2.boundingRect(ink[top:bottom, left:right].astype(np.uint8))
        if width:
            corners = box_corners(np.array([x, y, x + width, y + height], float) + [left, top] * 2)
            text = html.unescape(text)
            words.append(Region(corners, text, ignore=not any(map(str.isalnum, text))))
    return np.asarray(picture.convert("RGB")), words


def turned(
    image: np.ndarray, words: list[Region], degrees: float
) -> tuple[np.ndarray, list[Region]]:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    view = whole_view(image.shape[1], image.shape[0], 1.0, np.array([[cos, -sin], [sin, cos]]))
    moved = [Region(view.of_points(word.polygon), word.text, word.ignore) for word in words]
    return view.of_image(image, (255, 255, 255)), moved


def covered_share(truth: list[ImageLabels], found: list[ImageLabels]) -> float:
    """The share of the words' area in some detection, however either side parts its words."""
    words, detections = (
        [shapely.union_all(to_shapes([r.polygon for r in page.regions])) for page in pages]
        for pages in (truth, found)
    )
    return shapely.area(shapely.intersection(words, detections)).sum() / shapely.area(words).sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+")
    parser.add_argument("--dpi", type=int, default=200)
    parser.add_argument("--model", default="pan")
    parser.add_argument("--keep", type=Path, help="save the pictures and labels here")
    arguments = parser.parse_args()
    detector = TextDetector(arguments.model)
    rendered = [render(page, arguments.dpi) for page in arguments.pages]
    for degrees in (0, 30, 45):
        images, labels = zip(*(turned(*page, degrees) for page in rendered), strict=True)
        truth, found = [], []
        for number, result in enumerate(detector.map(images)):
            name = f"page_{number}.png"
            truth.append(ImageLabels(name, labels[number], result.width, result.height))
            found.append(ImageLabels(name, [Region(word.polygon) for word in result.instances]))
            if arguments.keep:
                (folder := arguments.keep / f"turned_{degrees}").mkdir(parents=True, exist_ok=True)
                Image.fromarray(result.image).save(folder / name, compress_level=1)
        if arguments.keep:
            write_labels(truth, "coco", folder.with_suffix(".json"), overwrite=True)
        print(
            "{degrees}°, {counted_gt} words: precision {precision:.1f}, recall {recall:.1f}, "
            "F {hmean:.1f}".format(degrees=degrees, **evaluate(truth, found).summary()),
            f"({covered_share(truth, found):.1%} of their area covered)",
        )


if __name__ == "__main__":
    main()

"""Makes copies of receipts and rendered pages that look photographed or photocopied.

    python tools/photograph_pages.py DATASETS

reads DATASETS/sroie_words, pdf_pages and photographs, and writes DATASETS/photographed_pages.
Only copies of validation pictures get a number that ends in 0, so the split carries over.
"""

import argparse
import itertools
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image

from text_det2.data.datasets import is_held_out
from text_det2.formats import ImageLabels, read_labels, write_labels
from text_det2.pictures.images import read_image
from text_det2.synth.backgrounds import Photograph
from text_det2.synth.photographed import photographed

SOURCES = ("sroie_words", "pdf_pages")
VALIDATION_SHARE = 0.04


def text_free_photographs(folder: Path) -> list[Photograph]:
    kept = set((files("text_det2.data") / "text_free_photographs.txt").read_text().split())
    return [Photograph(path) for path in sorted(folder.iterdir()) if path.name[:9] in kept]


def originals(records: list[ImageLabels], count: int) -> Iterator[tuple[int, ImageLabels]]:
    """`count` pictures to copy, evenly often, each with its copy's number."""
    validation = round(count * VALIDATION_SHARE)
    for held_out, wanted in ((True, validation), (False, count - validation)):
        pool = [record for record in records if is_held_out(record.name) == held_out]
        order = np.random.default_rng(0).permutation(len(pool))
        numbers = (number for number in itertools.count(1) if (number % 10 == 0) == held_out)
        for index in itertools.islice(itertools.cycle(order), wanted):
            yield next(numbers), pool[index]


def main() -> None:
    parser = argparse.ArgumentParser(description="Make pages look photographed.")
    parser.add_argument("datasets", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--count", type=int, default=1500, help="how many copies to make")
    arguments = parser.parse_args()
    output = arguments.datasets / "photographed_pages"
    if output.exists():
        raise SystemExit(f"{output} already exists; remove it to make it again")
    photographs = text_free_photographs(arguments.datasets / "photographs" / "train_images")
    partial = output.with_suffix(".partial")
    (partial / "train_images").mkdir(parents=True, exist_ok=True)
    copies = []
    for seed, source in enumerate(SOURCES):
        folder = arguments.datasets / source
        records = read_labels(folder / "labels.json", folder / "train_images", role="truth")
        for number, record in originals(records, arguments.count // len(SOURCES)):
            assert record.path is not None
            name = f"{source}_{record.path.stem}_{number:04}.jpg"
            rng, page = np.random.default_rng([seed, number]), read_image(record.path)
            image, regions = photographed(
                rng, page, record.regions, photographs, whole=is_held_out(name)
            )
            Image.fromarray(image).save(partial / "train_images" / name, quality=90)
            copies.append(ImageLabels(name, regions, image.shape[1], image.shape[0]))
    write_labels(copies, "coco", partial / "labels.json", overwrite=True)
    partial.rename(output)
    print(f"{len(copies)} pictures, {sum(is_held_out(c.name) for c in copies)} for validation")


if __name__ == "__main__":
    main()

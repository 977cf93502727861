"""The pictures that speed.py needs and the data sets lack."""

import shutil
import sys
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from text_det2.synth import scripts


def photograph(source: Path, rng: np.random.Generator) -> Image.Image:
    """Enlarged to 12 megapixels, with enough grain for the file to be a camera's size."""
    pixels = np.asarray(ImageOps.fit(Image.open(source).convert("RGB"), (4000, 3000)))
    grain = rng.integers(-5, 6, (3000, 4000, 1), dtype=np.int16)
    return Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8))


def page(count: int, rng: np.random.Generator) -> Image.Image:
    """A4 at 300 dpi, with `count` words of 10-point type."""
    image, font = Image.new("L", (2480, 3508), 255), ImageFont.load_default(42)
    draw, x, y = ImageDraw.Draw(image), 200.0, 200
    for _ in range(count):
        word = scripts.word(rng, scripts.LATIN, capitals=False, punctuation=0.1)
        if x + font.getlength(word) > 2280:
            x, y = 200, y + 50
        draw.text((x, y), word, 0, font)
        x += font.getlength(word) + 13
    return image


def mosaic(sources: list[Path], columns: int, rows: int) -> Image.Image:
    image = Image.new("RGB", (1280 * columns, 720 * rows))
    for source, (x, y) in zip(sources, product(range(columns), range(rows)), strict=False):
        image.paste(Image.open(source), (1280 * x, 720 * y))
    return image


def main(street: Path, signs: Path, receipts: Path, folder: Path) -> None:
    rng, streets = np.random.default_rng(0), sorted(street.iterdir())
    sources = streets[:15] + sorted(signs.iterdir())[:15]
    cases = {
        "photos": (photograph(source, rng) for source in sources),
        "pages": (page(1000, rng) for _ in range(10)),
        "words_1": (page(100, rng) for _ in range(4)),
        "words_10": (page(1000, rng) for _ in range(4)),
        "pixels_1": (mosaic(streets[first:], 3, 3) for first in range(0, 90, 9)),
        "pixels_10": (mosaic(streets, 9, 10) for _ in range(2)),
    }
    for name, images in cases.items():
        if not (folder / name).exists():
            (folder / name).mkdir(parents=True)
            for number, image in enumerate(images):
                image.save(folder / name / f"{number:02}.jpg", quality=90)
    (folder / "receipts").mkdir(exist_ok=True)
    for path in sorted(receipts.glob("*0.jpg"))[:40]:  # of the validation slice
        shutil.copyfile(path, folder / "receipts" / path.name)
    for factor in (1, 10):
        (folder / f"files_{factor}").mkdir(exist_ok=True)
        for number in range(40 * factor):
            shutil.copyfile(streets[number % 40], folder / f"files_{factor}" / f"{number}.jpg")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

"""The sources and the folders of the data sets of rendered pages."""

import argparse
import itertools
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from text_det2.formats import ImageLabels, Region, write_labels

MAX_PIXELS = 1_300_000


@dataclass
class Page:
    source: str  # begins the file's name
    picture: np.ndarray  # (H, W, 3), RGB
    regions: list[Region]
    held_out: bool


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("datasets", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--packages", type=Path, help="default: DATASETS/debian_packages")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    arguments.packages = (arguments.packages or arguments.datasets / "debian_packages").resolve()
    return arguments


def unpack(package: str, cache: Path) -> Path:
    """The folder of a Debian package's files, downloaded if the cache lacks it."""
    if not (folder := cache / package).exists():
        cache.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=cache) as work:  # another script may want the same package
            subprocess.run(["apt-get", "download", "-qq", package], cwd=work, check=True)
            (archive,) = Path(work).glob("*.deb")
            subprocess.run(["dpkg", "-x", archive, files := Path(work, "files")], check=True)
            if not folder.exists():
                files.rename(folder)
    return folder


def write_set(pages: Iterable[Page], folder: Path) -> None:
    """Numbers the pictures so that only held-out ones end in 0. The folder appears whole."""
    if folder.exists():
        raise SystemExit(f"{folder} exists already: remove it to render it again")
    partial = folder.with_suffix(".partial")
    (images := partial / "train_images").mkdir(parents=True, exist_ok=True)
    for leftover in images.iterdir():
        leftover.unlink()
    numbers = {True: itertools.count(10, 10), False: (n for n in itertools.count() if n % 10)}
    records = []
    for page in pages:
        name = f"{page.source}_{next(numbers[page.held_out]):04}.jpg"
        is_grey = (page.picture[..., 1:] == page.picture[..., :-1]).all()
        picture = Image.fromarray(page.picture[..., 0] if is_grey else page.picture)
        picture.save(images / name, quality=93, subsampling=0)
        records.append(ImageLabels(name, page.regions, *picture.size))
    write_labels(records, "coco", partial / "labels.json", overwrite=True)
    partial.rename(folder)
    words = sum(not region.ignore for record in records for region in record.regions)
    held_out = next(numbers[True]) // 10 - 1
    print(f"{folder}: {len(records)} pictures ({held_out} held out), {words} words")

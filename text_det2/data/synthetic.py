"""The generator's pictures as endless training sets."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from detectron2.data import DatasetCatalog, MetadataCatalog

from ..formats import ImageLabels
from ..synth import Generator, Photograph
from .dataset_dicts import from_dicts, to_dicts

_RECORDS = 1000  # without DATASETS.TRAIN_SHARES, the set weighs as much as so many pictures
_POOL_SIZE = 100
_USES = 5  # a picture costs several times what a crop of it does


class _Pool:
    """Recent pictures, each handed out a few times before a new one takes its place."""

    def __init__(self) -> None:
        self.generator = Generator()
        self.records: list[dict[str, Any]] = []

    def draw(self, photographs: list[Photograph], rng: np.random.Generator) -> dict[str, Any]:
        slot = rng.integers(_POOL_SIZE)
        if slot < len(self.records) and rng.random() > 1 / _USES:
            return self.records[slot]
        self.generator.photographs = photographs
        image, words = self.generator(rng)
        labels = ImageLabels("", words, image.shape[1], image.shape[0], path=Path("synthetic"))
        record = to_dicts([labels])[0] | {"image": image}
        self.records[slot : slot + 1] = [record]
        return record


# Detectron2 unpickles a record at each use, so records name their pool and do not hold it.
@cache
def _pool_of(name: str) -> _Pool:
    return _Pool()


def _generate(name: str, photographs: list[Photograph], rng: np.random.Generator) -> dict[str, Any]:
    return _pool_of(name).draw(photographs, rng)


def _records(name: str, backgrounds: tuple[str, ...]) -> list[dict[str, Any]]:
    """Each holds its share of the photographs: a spawned worker knows no set that a user added."""
    labelled = [record for own in backgrounds for record in from_dicts(DatasetCatalog.get(own))]
    photographs = [Photograph.of(Path(record.name), record.regions) for record in labelled]
    shares = [photographs[first::_RECORDS] for first in range(len(photographs))[:_RECORDS]] or [[]]
    return [
        {
            "file_name": "synthetic",
            "image_id": number,
            "width": 640,
            "height": 480,
            "generate": partial(_generate, name, shares[number % len(shares)]),
        }
        for number in range(_RECORDS)
    ]


def register_synthetic(name: str, backgrounds: Sequence[str] = ()) -> None:
    """An endless set, for `TextMapper`, drawn on the pictures of these registered sets."""
    DatasetCatalog.register(name, partial(_records, name, tuple(backgrounds)))
    MetadataCatalog.get(name).set(thing_classes=["text"])


register_synthetic("synthetic")
register_synthetic("synthetic_on_photos", ["icdar2015_fit", "total_text_fit"])

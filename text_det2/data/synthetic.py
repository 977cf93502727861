"""The generator's pictures as endless training sets."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from detectron2.data import DatasetCatalog, MetadataCatalog

from ..formats import ImageLabels
from ..geometry.polygons import upright_boxes
from ..synth import Generator, Photograph
from ..synth.generator import DOCUMENT_SHARE, HEIGHT, WIDTH
from .dataset_dicts import from_dicts, to_dicts

_RECORDS = 1000  # without DATASETS.TRAIN_SHARES, the set weighs as much as so many pictures

# Detectron2 unpickles a record at each use, so records do not hold the generator and its fonts.
_generator = cache(Generator)


def _generate(
    photographs: list[Photograph], document_share: float, rng: np.random.Generator
) -> dict[str, Any]:
    generator = _generator()
    generator.photographs, generator.document_share = photographs, document_share
    image, words = generator(rng)
    labels = ImageLabels("", words, image.shape[1], image.shape[0], path=Path("synthetic"))
    return to_dicts([labels])[0] | {"image": image}


def _records(backgrounds: tuple[str, ...], document_share: float) -> list[dict[str, Any]]:
    """Each holds its share of the photographs: a spawned worker knows no set that a user added."""
    labelled = [record for name in backgrounds for record in from_dicts(DatasetCatalog.get(name))]
    photographs = [
        Photograph(Path(record.name), upright_boxes([text.polygon for text in record.regions]))
        for record in labelled
        if not record.page
    ]
    shares = [photographs[first::_RECORDS] for first in range(len(photographs))[:_RECORDS]] or [[]]
    return [
        {
            "file_name": "synthetic",
            "image_id": number,
            "width": WIDTH,
            "height": HEIGHT,
            "generate": partial(_generate, shares[number % len(shares)], document_share),
        }
        for number in range(_RECORDS)
    ]


def register_synthetic(
    name: str, backgrounds: Sequence[str] = (), document_share: float = DOCUMENT_SHARE
) -> None:
    """Make the generator's pictures an endless data set, for `TextMapper`.

    Args:
        name: for DATASETS.TRAIN.
        backgrounds: registered sets, whose pictures are written on where they have no text.
        document_share: of the pictures that are documents and not scenes.
    """
    DatasetCatalog.register(name, partial(_records, tuple(backgrounds), document_share))
    MetadataCatalog.get(name).set(thing_classes=["text"])


register_synthetic("synthetic")
register_synthetic("synthetic_documents", document_share=1)
register_synthetic("synthetic_on_photos", ["icdar2015_fit", "total_text_fit"])
register_synthetic("synthetic_on_mixed_photos", ["icdar2015_fit", "photographs_without_text"])

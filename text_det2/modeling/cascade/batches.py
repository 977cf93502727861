"""A turn's batch. A loader's workers make all of it that does not depend on a prediction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from ...families.cascade.family import BLOCKS, ENGLISH, INSTANCES, LINES
from ...geometry.polygons import signed_area
from ..instances import labelled_outlines
from ..text_model import file_names
from .networks import BlockFCN
from .samples import Picture, Sampler
from .words import Words


class Batch(NamedTuple):
    turn: str
    file_names: list[str]
    # (B, H, W, C) bytes and then each of their targets. Empty if the labels gave none.
    crops: Sequence[Tensor]
    # (M, H, W, 3): the pictures whose crops follow what the earlier networks find, mistakes and all
    mined_images: Tensor | None = None
    mined_labels: Sequence[tuple[Words, np.ndarray]] = ()  # their words and don't-care boxes


def stacked(pixels: np.ndarray, targets: Sequence[Sequence[Any]]) -> list[Tensor]:
    """The pixels, and each field of the targets as a batch."""
    return list(map(torch.from_numpy, [pixels, *map(np.stack, zip(*targets, strict=True))]))


def padded_images(
    records: Sequence[dict[str, Any]], is_bgr: bool, fill: Sequence[int]
) -> np.ndarray:
    """(B, H, W, 3) RGB bytes, of a size that the block FCN takes."""
    size = np.max([record["image"].shape[1:] for record in records], axis=0)
    size += -size % BlockFCN.size_divisibility
    images = np.empty((len(records), *size, 3), np.uint8)
    for record, padded in zip(records, images, strict=True):
        image = record["image"].permute(1, 2, 0).byte().cpu().numpy()
        image = np.ascontiguousarray(image[..., ::-1] if is_bgr else image)
        below, right = (size - image.shape[:2]).tolist()
        cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_CONSTANT, padded, fill)
    return images


def _labels(record: dict[str, Any]) -> tuple[Words, np.ndarray]:
    polygons = labelled_outlines(record["instances"])
    texts = record.get("texts", [None] * len(polygons))
    kept = [index for index, polygon in enumerate(polygons) if signed_area(polygon)]
    boxes = record["dont_care"].tensor.cpu().numpy() if "dont_care" in record else np.zeros((0, 4))
    return Words([polygons[index] for index in kept], [texts[index] for index in kept]), boxes


@dataclass(frozen=True)
class Collator:
    """From a mapper's samples to a turn's `Batch`."""

    sampler: Sampler
    mined_share: float
    is_bgr: bool

    def __call__(self, turn: str, records: list[dict[str, Any]]) -> Batch:
        sampler, names = self.sampler.reseeded(), file_names(records)
        fill = sampler.family.fill
        images, labels = padded_images(records, self.is_bgr, fill), list(map(_labels, records))
        pictures = [Picture(image, *pair, fill) for image, pair in zip(images, labels, strict=True)]
        if turn == BLOCKS:
            targets = [sampler.painter.blocks(p.words, p.dont_care, p.whole) for p in pictures]
            return Batch(turn, names, stacked(images, targets))
        if turn == ENGLISH:
            texts = [text for picture in pictures for text in picture.words.texts]
            if texts and not any(texts):  # background alone would teach that nothing is English
                return Batch(turn, names, [])
            return Batch(turn, names, list(map(torch.from_numpy, sampler.english(pictures))))
        mined, crops = round(self.mined_share * len(pictures)), []
        if (rest := pictures[mined:]) and turn == LINES:
            crops = stacked(*sampler.lines(rest, list(map(sampler.perfect_maps, rest))))
        elif rest and turn == INSTANCES:
            crops = stacked(*sampler.instances(rest))
        # A copy, or a worker would send the whole of `images`.
        mined_images = torch.from_numpy(images[:mined].copy()) if mined else None
        return Batch(turn, names, crops, mined_images, labels[:mined])

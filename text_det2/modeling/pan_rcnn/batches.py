"""A training batch as a few tensors, so that no step of the loss loops over its pictures."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from detectron2.structures import Boxes, Instances
from torch import Tensor

from ...data.text_map import paint_text_map
from ...geometry.quads import quads_of
from ..instances import labelled_outlines
from ..text_model import file_names


class Truth(NamedTuple):
    """The T words and D don't-care regions of a batch. Word 0 is empty, and stands for none."""

    counts: list[int]  # of each picture's words
    images: Tensor  # (T,): the picture that each word is in
    places: Tensor  # (T,): its number in that picture, from 1
    boxes: Tensor  # (T, 4)
    quads: Tensor  # (T, 4, 2)
    outlines: Tensor  # (T, K, 2), with the last point repeated
    dont_care: Tensor  # (D, 4)
    dont_care_images: Tensor  # (D,)

    @classmethod
    def of(cls, words: "list[Instances] | Truth", dont_care: Sequence[Boxes] = ()) -> "Truth":
        """From each picture's labels, by any mapper, on their device."""
        if isinstance(words, Truth):
            return words
        counts, none = [len(part) for part in words], words[0].gt_boxes.tensor.new_zeros(1, 4)
        polygons = [
            np.zeros((4, 2)),
            *(polygon for part in words for polygon in labelled_outlines(part)),
        ]
        outlines = np.empty((len(polygons), max(map(len, polygons)), 2), np.float32)
        for row, polygon in zip(outlines, polygons, strict=True):
            row[: len(polygon)], row[len(polygon) :] = polygon, polygon[-1]
        if all(part.has("gt_quads") for part in words):
            quads = torch.cat([none.new_zeros(1, 4, 2), *(part.gt_quads for part in words)])
        else:
            quads = torch.from_numpy(quads_of(polygons)).float()
        return cls(
            counts,
            torch.from_numpy(np.r_[0, np.repeat(np.arange(len(counts)), counts)]),
            torch.from_numpy(np.concatenate([[0], *(np.arange(count) + 1 for count in counts)])),
            torch.cat([none, *(part.gt_boxes.tensor for part in words)]),
            quads,
            torch.from_numpy(outlines),
            torch.cat([none[:0], *(part.tensor for part in dont_care)]),
            torch.from_numpy(np.repeat(np.arange(len(dont_care)), [*map(len, dont_care)])),
        ).to(none.device)

    def to(self, device: torch.device) -> "Truth":
        return Truth(self.counts, *(x.to(device, non_blocking=True) for x in self[1:]))


class Batch(NamedTuple):
    file_names: list[str]
    sizes: list[tuple[int, int]]  # each picture's height and width
    pixels: Tensor  # (B, H, W, 3)
    truth: Truth
    text_maps: Tensor | None  # (B, 2, 3, H / 4, W / 4)


def collate(samples: list[dict[str, Any]], *, fill: Sequence[float], text_map: bool) -> Batch:
    """Any mapper's samples. A text map's targets are drawn here if it has not drawn them."""
    images, nothing = [sample["image"] for sample in samples], Boxes(torch.zeros(0, 4))
    words = [sample["instances"] for sample in samples]
    maps = [s["text_map"] if "text_map" in s else _painted(s) for s in samples if text_map]
    colour = torch.tensor(fill).round()[:, None, None]
    return Batch(
        file_names(samples),
        [tuple(image.shape[1:]) for image in images],
        torch.stack([image.permute(1, 2, 0) for image in _of_one_size(images, colour)]),
        Truth.of(words, [sample.get("dont_care", nothing) for sample in samples]),
        torch.stack(_of_one_size(maps, 0)) if maps else None,
    )


def _of_one_size(tensors: list[Tensor], fill: Tensor | float) -> list[Tensor]:
    shape, padded = tuple(map(max, zip(*(x.shape for x in tensors), strict=True))), list(tensors)
    for index, tensor in enumerate(tensors):
        if tensor.shape != shape:
            padded[index] = (tensor.new_zeros(shape) + fill).to(tensor.dtype)
            padded[index][..., : tensor.shape[-2], : tensor.shape[-1]] = tensor
    return padded


def _painted(sample: dict[str, Any]) -> Tensor:
    words = sample["instances"]
    every = np.ones(len(words), bool)
    return torch.from_numpy(
        paint_text_map(words.image_size, labelled_outlines(words), every, every)
    )

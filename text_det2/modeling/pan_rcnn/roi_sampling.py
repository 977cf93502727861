"""The RoIs of a training step (section 3.4.2)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from detectron2.modeling.sampling import subsample_labels
from detectron2.structures import Boxes, Instances
from torch import Tensor

from ...geometry.quads import quad_of
from ..instances import flat_outlines
from .matching import BACKGROUND, BoxMatcher


class SampledRoIs(NamedTuple):
    """One picture's RoIs. Those on text come first, in random order."""

    boxes: Boxes
    quads: Tensor  # (T, 4, 2), of the words under the T RoIs on text
    polygons: list[list[np.ndarray]]  # the same words' flat outlines
    all_quads: Tensor  # of every word in the picture

    @property
    def is_text(self) -> Tensor:
        return torch.arange(len(self.boxes), device=self.quads.device) < len(self.quads)


def word_shapes(truth: Instances) -> tuple[Tensor, list[list[np.ndarray]]]:
    """Quads and flat outlines, whether or not the mapper gave quads."""
    polygons = flat_outlines(truth)
    if truth.has("gt_quads"):
        return truth.gt_quads, polygons
    quads = np.array([quad_of(np.concatenate(parts).reshape(-1, 2)) for parts in polygons])
    return torch.as_tensor(quads).to(truth.gt_boxes.tensor).reshape(-1, 4, 2), polygons


@dataclass(frozen=True)
class RoISampler:
    matcher: BoxMatcher
    count: int
    positive_fraction: float
    truth_copies: int  # how often each word's own box joins the proposals
    truth_jitter: float  # deviation of those copies' sides, as a share of the box

    @torch.no_grad()
    def __call__(self, proposals: Boxes, truth: Instances, dont_care: Boxes | None) -> SampledRoIs:
        copies = truth.gt_boxes.tensor.repeat(self.truth_copies, 1)
        sizes = (copies[:, 2:] - copies[:, :2]).repeat(1, 2)
        copies = copies + self.truth_jitter * sizes * torch.randn_like(copies)
        boxes = Boxes.cat([proposals, Boxes(copies)])
        boxes = boxes[boxes.nonempty(threshold=1.0)]
        labels, matches = self.matcher(boxes, truth.gt_boxes, dont_care)
        text, background = subsample_labels(labels, self.count, self.positive_fraction, BACKGROUND)
        quads, polygons = word_shapes(truth)
        words = matches[text]
        return SampledRoIs(
            boxes[torch.cat([text, background])],
            quads[words],
            [polygons[word] for word in words.tolist()],
            quads,
        )

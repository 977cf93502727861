"""The RoIs of a training step (section 3.4.2)."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from .batches import Truth
from .matching import IGNORED, TEXT, BoxMatcher, draw, subsample


class SampledRoIs(NamedTuple):
    """The R RoIs of a batch, picture by picture."""

    images: Tensor  # (R,)
    boxes: Tensor  # (R, 4)
    words: Tensor  # (R,): indices into the truth, and 0 for background
    with_masks: Tensor  # (M,): the rows of those on text that train the mask head


@dataclass(frozen=True)
class RoISampler:
    matcher: BoxMatcher
    count: int
    positive_fraction: float
    truth_copies: int  # how often each word's own box joins the proposals
    truth_jitter: float  # deviation of those copies' sides, as a share of the box

    @torch.no_grad()
    def __call__(self, proposals: Tensor, truth: Truth, masks_per_image: int) -> SampledRoIs:
        """From (B, K, 4) proposals, of which the empty ones are passed over."""
        copies = proposals.new_zeros(len(proposals), max(truth.counts) + 1, 4)
        copies[truth.images, truth.places] = truth.boxes
        copies = copies.repeat(1, self.truth_copies, 1)
        sizes = (copies[..., 2:] - copies[..., :2]).repeat(1, 1, 2)
        copies = copies + self.truth_jitter * sizes * torch.randn_like(copies)
        boxes = torch.cat([proposals, copies], dim=1)
        labels, words = self.matcher(boxes, truth)
        labels.masked_fill_((boxes[..., 2:] - boxes[..., :2] <= 1).any(dim=2), IGNORED)
        sampled, is_text = subsample(labels, self.count, self.positive_fraction), labels == TEXT
        rois = sampled.nonzero(as_tuple=True)
        with_masks = draw(sampled & is_text, masks_per_image)[rois].nonzero()[:, 0]
        return SampledRoIs(rois[0], boxes[rois], (words * is_text)[rois], with_masks)

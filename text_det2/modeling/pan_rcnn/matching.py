"""Which anchors and RoIs are text, which are background, and which are neither."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from detectron2.structures import Boxes, pairwise_ioa, pairwise_iou
from torch import Tensor

TEXT, BACKGROUND, IGNORED = 1, 0, -1


@dataclass(frozen=True)
class BoxMatcher:
    """Labels boxes by their overlap with the upright boxes of words and of don't-care regions."""

    thresholds: Sequence[float]  # background below the first IoU, text from the last
    best_per_word: int = 0  # so many of each word's best boxes are text whatever their IoU
    dont_care_overlap: float = 0.4  # more of a box than this on don't-care: not background

    @torch.no_grad()
    def __call__(
        self, boxes: Boxes, words: Boxes, dont_care: Boxes | None = None
    ) -> tuple[Tensor, Tensor]:
        """The label of each box and the index of its word, both (N,)."""
        labels = torch.full((len(boxes),), BACKGROUND, device=boxes.device)
        matches = torch.zeros_like(labels)
        if dont_care is not None and len(dont_care):
            labels[pairwise_ioa(dont_care, boxes).amax(dim=0) > self.dont_care_overlap] = IGNORED
        if not len(words):
            return labels, matches

        iou = pairwise_iou(words, boxes)  # (words, N)
        best_iou, matches = iou.max(dim=0)
        labels[best_iou >= self.thresholds[0]] = IGNORED
        labels[best_iou >= self.thresholds[-1]] = TEXT
        if self.best_per_word:
            # Every anchor inside a long word has the same IoU: prefer those near its centre.
            distance = torch.cdist(words.get_centers(), boxes.get_centers(), p=1)
            rank, best = (iou / (1 + 1e-4 * distance)).topk(min(self.best_per_word, len(boxes)))
            claims = torch.zeros_like(iou).scatter_(1, best, rank)
            strongest, claimant = claims.max(dim=0)
            labels[strongest > 0] = TEXT
            matches = torch.where(strongest > 0, claimant, matches)
        return labels, matches

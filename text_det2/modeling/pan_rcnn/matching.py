"""Which anchors and RoIs are text, which are background, and which are neither."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from detectron2.structures import Boxes
from torch import Tensor

TEXT, BACKGROUND, IGNORED = 1, 0, -1
_MOST_PAIRS = 4_000_000  # a page's words against a million anchors would take many gigabytes


def _shared_areas(few: Boxes, many: Boxes) -> Tensor:
    """(F, M), several times quicker on a CPU than Detectron2's, which works on (F, M, 2)."""
    a, b = few.tensor.T[..., None], many.tensor.T.contiguous()
    width, height = (a[i + 2].minimum(b[i + 2]).sub_(a[i].maximum(b[i])).relu_() for i in (0, 1))
    return width.mul_(height)


def _in_chunks(few: Boxes, many: Boxes) -> Iterator[tuple[int, Boxes]]:
    """Parts of `few`, each with the index of its first box."""
    count = max(1, _MOST_PAIRS // max(1, len(many)))
    return ((first, few[first : first + count]) for first in range(0, len(few), count))


@dataclass(frozen=True)
class BoxMatcher:
    """Labels boxes by their overlap with the upright boxes of words and of don't-care regions."""

    thresholds: Sequence[float]  # background below the first IoU, text from the last
    best_per_word: int  # so many of each word's best boxes are text whatever their IoU
    dont_care_overlap: float  # more of a box than this on don't-care: not background

    @torch.no_grad()
    def __call__(
        self, boxes: Boxes, words: Boxes, dont_care: Boxes | None = None
    ) -> tuple[Tensor, Tensor]:
        """The label of each box and the index of its word, both (N,)."""
        labels = torch.full((len(boxes),), BACKGROUND, device=boxes.device)
        matches = torch.zeros_like(labels)
        for _, regions in _in_chunks(dont_care, boxes) if dont_care is not None else ():
            covered = _shared_areas(regions, boxes).amax(dim=0)
            labels[covered > self.dont_care_overlap * boxes.area()] = IGNORED
        if not len(words):
            return labels, matches

        best_iou, claims = boxes.tensor.new_zeros(len(boxes)), []
        for first, chunk in _in_chunks(words, boxes):
            shared = _shared_areas(chunk, boxes)
            iou = shared.div_((chunk.area()[:, None] + boxes.area()).sub_(shared).clamp_(min=1e-6))
            largest, word = iou.max(dim=0)
            matches = torch.where(largest > best_iou, first + word, matches)
            best_iou = best_iou.maximum(largest)
            if self.best_per_word:
                claims.append(self._claims(iou, chunk, boxes))
        labels[best_iou >= self.thresholds[0]] = IGNORED
        labels[best_iou >= self.thresholds[-1]] = TEXT
        if claims:
            rank, best = map(torch.cat, zip(*claims, strict=True))
            # An anchor that several words claim goes to the one that it fits best.
            strongest = torch.zeros_like(best_iou).scatter_reduce_(
                0, best.flatten(), rank.flatten(), "amax"
            )
            claimant, place = ((rank == strongest[best]) & (rank > 0)).nonzero(as_tuple=True)
            labels[best[claimant, place]] = TEXT
            matches[best[claimant, place]] = claimant
        return labels, matches

    def _claims(self, iou: Tensor, words: Boxes, boxes: Boxes) -> tuple[Tensor, Tensor]:
        """The ranks and the indices of each word's best boxes. `iou` is used up."""
        # Every anchor inside a long word has the same IoU: prefer those near its centre.
        centres, others = words.get_centers().T[..., None], boxes.get_centers().T.contiguous()
        distance = (centres[0] - others[0]).abs_().add_((centres[1] - others[1]).abs_())
        return iou.div_(distance.mul_(1e-4).add_(1)).topk(min(self.best_per_word, len(boxes)))

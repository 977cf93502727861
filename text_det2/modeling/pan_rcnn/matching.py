"""Which anchors, RoIs and quads are text, which are background, and which are neither."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ...geometry.overlap import quad_iou
from ...geometry.polygons import bounding_box
from .batches import Truth

TEXT, BACKGROUND, IGNORED = 1, 0, -1
# Pairs of boxes at once. Few stay in a CPU's cache, and a GPU would wait between so few.
_MOST_PAIRS = {"cpu": 200_000, "cuda": 32_000_000}


def _packed(overlaps: Tensor, words: Tensor) -> Tensor:
    """Keys whose maximum names its word too: floats that are not negative sort as their bits do."""
    return overlaps.view(torch.int32).long().bitwise_left_shift_(32).bitwise_or_(words)


def _unpacked(keys: Tensor) -> tuple[Tensor, Tensor]:
    return (keys >> 32).int().view(torch.float32), keys & 0xFFFFFFFF


def _area(sides: Tensor) -> Tensor:
    return (sides[2] - sides[0]) * (sides[3] - sides[1])


def _shared_areas(a: Tensor, b: Tensor) -> Tensor:
    """Of (4, ...) boxes. On a CPU it is several times quicker with the sides first."""
    width, height = (a[i + 2].minimum(b[i + 2]).sub_(a[i].maximum(b[i])).relu_() for i in (0, 1))
    return width.mul_(height)


def _pairs(few: Tensor, images: Tensor, many: Tensor) -> Iterator[tuple[Tensor, ...]]:
    """Chunks of (T, 4) boxes: their indices, pictures and sides, and `many`'s in those pictures."""
    sides, count = many.movedim(-1, 0).contiguous(), many.shape[-2]
    size = max(1, _MOST_PAIRS.get(few.device.type, _MOST_PAIRS["cuda"]) // max(count, 1))
    indices = torch.arange(len(few), device=few.device)[:, None]
    for rows in (slice(first, first + size) for first in range(0, len(few), size)):
        others = sides if many.ndim == 2 else sides[:, images[rows]]
        yield indices[rows], images[rows, None], few[rows].T[..., None], others


@dataclass(frozen=True)
class BoxMatcher:
    """Labels boxes by their overlap with the upright boxes of words and of don't-care regions."""

    thresholds: Sequence[float]  # background below the first IoU, text from the last
    best_per_word: int  # so many of each word's best boxes are text whatever their IoU
    dont_care_overlap: float  # more of a box than this on don't-care: not background

    @torch.no_grad()
    def __call__(self, boxes: Tensor, truth: Truth) -> tuple[Tensor, Tensor]:
        """For (B, N, 4) boxes, or (N, 4) in every picture: (B, N) labels, and indices of words."""
        count = boxes.shape[-2]
        covered = boxes.new_zeros(len(truth.counts), count)
        for _, images, regions, others in _pairs(truth.dont_care, truth.dont_care_images, boxes):
            shared = _shared_areas(regions, others)
            covered.scatter_reduce_(0, images.expand_as(shared), shared, "amax")

        best, claims = (torch.zeros_like(covered, dtype=torch.int64) for _ in range(2))
        for indices, images, words, others in _pairs(truth.boxes, truth.images, boxes):
            shared = _shared_areas(words, others)
            iou = shared.div_((_area(words) + _area(others)).sub_(shared).clamp_(min=1e-6)).abs_()
            best.scatter_reduce_(0, images.expand_as(iou), _packed(iou, indices), "amax")
            if self.best_per_word:
                # An anchor that several words claim goes to the one that it fits best.
                ranks, claimed = self._claims(iou, words, others)
                places, keys = images * count + claimed, _packed(ranks, indices)
                claims.view(-1).scatter_reduce_(0, places.flatten(), keys.flatten(), "amax")

        (iou, matches), (ranks, claimants) = _unpacked(best), _unpacked(claims)
        is_unknown = covered > self.dont_care_overlap * _area(boxes.movedim(-1, 0))
        labels = torch.where(is_unknown | (iou >= self.thresholds[0]), IGNORED, BACKGROUND)
        labels.masked_fill_((iou >= self.thresholds[-1]) | (ranks > 0), TEXT)
        return labels, claimants.where(ranks > 0, matches)

    def _claims(self, iou: Tensor, words: Tensor, boxes: Tensor) -> tuple[Tensor, Tensor]:
        """The ranks and the indices of each word's best boxes. `iou` is used up."""
        # Every anchor inside a long word has the same IoU: prefer those near its centre.
        x, y = ((words[i] + words[i + 2] - (boxes[i] + boxes[i + 2])).abs_() for i in (0, 1))
        return iou.div_(x.add_(y).mul_(5e-5).add_(1)).topk(min(self.best_per_word, iou.shape[1]))


def nearest_words(quads: Tensor, images: Tensor, truth: Truth) -> tuple[Tensor, Tensor]:
    """For (R, 4, 2) convex quads in the (R,) `images`: the highest IoU with a word, and which."""
    table = images.new_zeros(len(truth.counts), max(truth.counts) + 1)
    table[truth.images, truth.places] = torch.arange(len(truth.images), device=quads.device)
    words = table[images]  # (R, W)
    sides = bounding_box(quads).T[..., None], bounding_box(truth.quads).T[:, words]
    rows, columns = _shared_areas(*sides).nonzero(as_tuple=True)
    words = words[rows, columns]
    keys = _packed(quad_iou(quads[rows], truth.quads[words]).float(), words)
    return _unpacked(torch.zeros_like(images).scatter_reduce_(0, rows, keys, "amax"))


def draw(among: Tensor, most: int, room: Tensor | int = 1 << 30) -> Tensor:
    """A mask of at most `most`, and `room`, random ones in each row of the mask `among`."""
    keys, columns = (among * (1 + torch.rand_like(among.float()))).topk(min(most, among.shape[1]))
    fits = torch.arange(keys.shape[1], device=among.device) < room
    return torch.zeros_like(among).scatter_(1, columns, (keys > 0) & fits)


def subsample(labels: Tensor, count: int, positive_fraction: float) -> Tensor:
    """Detectron2's `subsample_labels` for each row of (B, N) labels, as a mask."""
    text = draw(labels == TEXT, int(count * positive_fraction))
    return text | draw(labels == BACKGROUND, count, count - text.sum(dim=1, keepdim=True))

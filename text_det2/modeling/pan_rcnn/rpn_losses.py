"""Two ways to train the RPNs: the paper's sampling, and a focal loss over every anchor."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import torch
from detectron2.modeling.box_regression import Box2BoxTransform
from torch import Tensor
from torch.nn import functional as F

from .matching import IGNORED, TEXT, subsample


class AnchorTargets(NamedTuple):
    anchors: Tensor  # (N, 4), level after level
    level_sizes: list[int]
    labels: Tensor  # (B, N)
    words: Tensor  # (B, N): indices into `boxes`, meaningful where the label is TEXT
    boxes: Tensor  # (T, 4)

    def of_text(self, text: tuple[Tensor, ...]) -> tuple[Tensor, Tensor]:
        """The anchors at these indices of pictures and anchors, and their words' boxes."""
        return self.anchors[text[1]], self.boxes[self.words[text]]


@dataclass(frozen=True)
class SampledLoss:
    """Eq. 1, summed over the levels, each of which samples its own anchors in each picture."""

    prior: ClassVar[float] = 0.5
    anchors_per_level: int
    positive_fraction: float
    box_weight: float
    beta: float

    def sample(self, targets: AnchorTargets) -> Tensor:
        """A (B, N) mask of the anchors that count in this step."""
        levels = targets.labels.split(targets.level_sizes, dim=1)
        count, fraction = self.anchors_per_level, self.positive_fraction
        return torch.cat([subsample(labels, count, fraction) for labels in levels], dim=1)

    def __call__(
        self, logits: Tensor, deltas: Tensor, targets: AnchorTargets, coder: Box2BoxTransform
    ) -> dict[str, Tensor]:
        sampled, is_text = self.sample(targets), targets.labels == TEXT
        text = (sampled & is_text).nonzero(as_tuple=True)
        # A softmax over two classes is a sigmoid of their difference.
        score = F.binary_cross_entropy_with_logits(
            logits, is_text.float(), sampled.float(), reduction="sum"
        )
        wanted = coder.get_deltas(*targets.of_text(text))
        box = F.smooth_l1_loss(deltas[text], wanted, beta=self.beta, reduction="sum")
        count = self.anchors_per_level * len(logits)
        return {"loss_rpn_cls": score / count, "loss_rpn_loc": self.box_weight * box / count}


def _giou_loss(a: Tensor, b: Tensor) -> Tensor:
    """torchvision's, which waits for the host to index by a mask. Boxes are (N, 4)."""
    low, high = a.minimum(b), a.maximum(b)
    sizes = [(low[:, 2:] - high[:, :2]).relu(), high[:, 2:] - low[:, :2]]
    width, height = torch.stack(sizes + [x[:, 2:] - x[:, :2] for x in (a, b)]).unbind(dim=2)
    shared, hull, first, second = width * height
    union = first + second - shared
    return 1 - shared / (union + 1e-7) + (hull - union) / (hull + 1e-7)


@dataclass(frozen=True)
class QualityFocalLoss:
    """Every anchor learns to predict how well its box will fit, and boxes learn by GIoU."""

    prior: ClassVar[float] = 0.01
    box_weight: float
    crowd: int = 80  # no picture weighs more than one with so many anchors on text

    def __call__(
        self, logits: Tensor, deltas: Tensor, targets: AnchorTargets, coder: Box2BoxTransform
    ) -> dict[str, Tensor]:
        is_text = targets.labels == TEXT
        text = is_text.nonzero(as_tuple=True)
        anchors, wanted = targets.of_text(text)
        box = _giou_loss(coder.apply_deltas(deltas[text], anchors), wanted)
        quality = torch.zeros_like(logits)
        quality[text] = (1 - box.detach()).clamp(min=0.1)
        score = F.binary_cross_entropy_with_logits(logits, quality, reduction="none")
        score = score * (logits.sigmoid() - quality).square() * (targets.labels != IGNORED)
        weights = (self.crowd / is_text.sum(dim=1, keepdim=True)).clamp(max=1).expand_as(is_text)
        # The floor keeps a batch with little or no text from giving a huge step.
        count = weights[text].sum().clamp(min=8 * len(logits))
        return {
            "loss_rpn_cls": (weights * score).sum() / count * 2,
            "loss_rpn_loc": self.box_weight * (weights[text] * box).sum() / count,
        }

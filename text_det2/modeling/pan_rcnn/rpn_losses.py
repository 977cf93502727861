"""Two ways to train the RPNs: the paper's sampling, and a focal loss over every anchor."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import torch
from detectron2.modeling.box_regression import Box2BoxTransform
from detectron2.modeling.sampling import subsample_labels
from torch import Tensor
from torch.nn import functional as F
from torchvision.ops import generalized_box_iou_loss

from .matching import BACKGROUND, IGNORED, TEXT


class AnchorTargets(NamedTuple):
    anchors: Tensor  # (N, 4), level after level
    level_sizes: list[int]
    labels: Tensor  # (B, N)
    boxes: Tensor  # (B, N, 4), meaningful where the label is TEXT

    def of_text(self, text: Tensor) -> tuple[Tensor, Tensor]:
        """The anchors where the (B, N) mask is set, and their words' boxes."""
        return self.anchors.expand_as(self.boxes)[text], self.boxes[text]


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
        sampled = torch.zeros_like(targets.labels, dtype=torch.bool)
        for image_labels, image_sampled in zip(targets.labels, sampled, strict=True):
            levels = (row.split(targets.level_sizes) for row in (image_labels, image_sampled))
            for labels, chosen in zip(*levels, strict=True):
                picks = subsample_labels(
                    labels, self.anchors_per_level, self.positive_fraction, BACKGROUND
                )
                chosen[torch.cat(picks)] = True
        return sampled

    def __call__(
        self, logits: Tensor, deltas: Tensor, targets: AnchorTargets, coder: Box2BoxTransform
    ) -> dict[str, Tensor]:
        sampled = self.sample(targets)
        text = sampled & (targets.labels == TEXT)
        # A softmax over two classes is a sigmoid of their difference.
        score = F.binary_cross_entropy_with_logits(
            logits[sampled], text[sampled].float(), reduction="sum"
        )
        wanted = coder.get_deltas(*targets.of_text(text))
        box = F.smooth_l1_loss(deltas[text], wanted, beta=self.beta, reduction="sum")
        count = self.anchors_per_level * len(logits)
        return {"loss_rpn_cls": score / count, "loss_rpn_loc": self.box_weight * box / count}


@dataclass(frozen=True)
class QualityFocalLoss:
    """Every anchor learns to predict how well its box will fit, and boxes learn by GIoU."""

    prior: ClassVar[float] = 0.01
    box_weight: float
    crowd: int = 80  # no picture weighs more than one with so many anchors on text

    def __call__(
        self, logits: Tensor, deltas: Tensor, targets: AnchorTargets, coder: Box2BoxTransform
    ) -> dict[str, Tensor]:
        text = targets.labels == TEXT
        anchors, wanted = targets.of_text(text)
        box = generalized_box_iou_loss(coder.apply_deltas(deltas[text], anchors), wanted)
        quality = torch.zeros_like(logits)
        quality[text] = (1 - box.detach()).clamp(min=0.1)
        score = F.binary_cross_entropy_with_logits(logits, quality, reduction="none")
        score = score * (logits.sigmoid() - quality).square() * (targets.labels != IGNORED)
        weights = (self.crowd / text.sum(dim=1, keepdim=True)).clamp(max=1).expand_as(text)
        # The floor keeps a batch with little or no text from giving a huge step.
        count = weights[text].sum().clamp(min=8 * len(logits))
        return {
            "loss_rpn_cls": (weights * score).sum() / count * 2,
            "loss_rpn_loc": self.box_weight * (weights[text] * box).sum() / count,
        }

"""Text or not, and a quadrilateral, for each RoI (Eq. 2 and 3)."""

from collections.abc import Sequence
from typing import Any

import torch
from detectron2.config import CfgNode
from torch import Tensor, nn
from torch.nn import functional as F

from ...config.defaults import fields_of
from ...geometry.overlap import quad_iou
from ...geometry.quads import axes
from ..layers import dataclass_module, init_gaussian
from .convex import make_convex


def decode_quads(offsets: Tensor, boxes: Tensor) -> Tensor:
    """Eq. 3: (R, 4, 2) offsets are from the same corners of (R, 4) boxes, in those boxes' sizes."""
    left, top, right, bottom = boxes.unbind(dim=1)
    corners = torch.stack([left, top, right, top, right, bottom, left, bottom], dim=1)
    return corners.reshape(-1, 4, 2) + offsets * (boxes[:, 2:] - boxes[:, :2])[:, None]


def _in_word_units(errors: Tensor, quads: Tensor) -> Tensor:
    """(S, R, 4, 2) pixel errors, as errors along and across their words."""
    first, second = axes(quads)
    first_is_long = first.norm(dim=1, keepdim=True) >= second.norm(dim=1, keepdim=True)
    long, short = first.where(first_is_long, second), second.where(first_is_long, first)
    along = F.normalize(long, dim=1)[:, None]  # (R, 1, 2)
    across = torch.stack([-along[..., 1], along[..., 0]], dim=2)
    length = long.norm(dim=1, keepdim=True).clamp(min=4)
    height = (short[:, None] * across).sum(dim=2).abs().clamp(min=4)
    # Dividing by the length alone would let a long line lose a letter at no cost.
    return torch.stack(
        [
            (errors * along).sum(dim=3) / (length * height).sqrt(),
            (errors * across).sum(dim=3) / height,
        ],
        dim=3,
    )


def favour_long(scores: Tensor, quads: Tensor, long_aspect: float) -> Tensor:
    """Raise the scores of quads over `long_aspect` times as long as thick, unless that is 0.

    A score foretells IoU, and a long line's ends are uncertain even where it is plainly text.
    """
    if not long_aspect:
        return scores
    first = (quads[:, 1] - quads[:, 0] + quads[:, 2] - quads[:, 3]).norm(dim=1)
    second = (quads[:, 3] - quads[:, 0] + quads[:, 2] - quads[:, 1]).norm(dim=1)
    aspect = first.maximum(second) / first.minimum(second).clamp(min=1e-3)
    # The upper limit keeps a sliver with a low score from becoming a word.
    return scores ** (aspect / long_aspect).clamp(1, 4).rsqrt()


@dataclass_module
class QuadPredictor(nn.Module):
    """Two linear layers over each RoI's vector, and their losses. See MODEL.QUAD_HEAD's keys."""

    in_channels: int
    offset_scale: float
    beta: float
    loss_weight: float
    loss_units: str
    score_ramp: Sequence[float]

    def __post_init__(self) -> None:
        self.score = nn.Linear(self.in_channels, 1)
        self.offsets = nn.Linear(self.in_channels, 8)
        init_gaussian(self, 0.01)

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        """`cfg` is the node MODEL.QUAD_HEAD."""
        return fields_of(cfg, cls) | {"beta": cfg.SMOOTH_L1_BETA}

    def forward(self, vectors: Tensor, boxes: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (R,) and quads (R, 4, 2) in pixels."""
        offsets = self.offsets(vectors).float().reshape(-1, 4, 2) / self.offset_scale
        return self.score(vectors).float()[:, 0], decode_quads(offsets, boxes)

    def losses(
        self, logits: Tensor, quads: Tensor, boxes: Tensor | None, text: Tensor, wanted: Tensor
    ) -> dict[str, Tensor]:
        """`text` is an (R,) mask, and where it is set, `wanted` has the word's clockwise quad."""
        target = text.float()
        if self.score_ramp:
            low, high = self.score_ramp
            iou = quad_iou(make_convex(quads.detach()), wanted.double()).float()
            target = target * ((iou - low) / (high - low)).clamp(0, 1)
        corners = (self.corner_loss(quads, wanted, boxes) * text).sum()
        score = F.binary_cross_entropy_with_logits(logits, target, reduction="sum")
        count = max(len(logits), 1)
        return {
            "loss_cls": score / count,
            "loss_quad": self.loss_weight * corners / count,
        }

    def corner_loss(self, quads: Tensor, wanted: Tensor, boxes: Tensor | None) -> Tensor:
        """Smooth L1 for each RoI, from whichever first corner suits it: no fixed rule fits 45°."""
        shifted = torch.stack([wanted.roll(shift, 1) for shift in range(4)])  # (4, R, 4, 2)
        if self.loss_units == "word":
            errors = _in_word_units(quads - shifted, wanted)
        else:
            assert boxes is not None
            errors = (quads - shifted) / (boxes[:, 2:] - boxes[:, :2])[:, None]
        errors = errors * self.offset_scale
        loss = F.smooth_l1_loss(errors, torch.zeros_like(errors), beta=self.beta, reduction="none")
        return loss.sum(dim=(2, 3)).amin(dim=0)

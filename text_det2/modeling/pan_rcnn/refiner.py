"""A second try at doubtful quads, pooled along each one, where a slanted line fills its map."""

from collections.abc import Sequence

import torch
from detectron2.config import CfgNode
from detectron2.layers import ShapeSpec
from torch import Tensor, nn

from ...config.defaults import fields_of
from ...geometry.frames import quad_frames
from ..layers import dataclass_module
from .batches import Truth
from .convex import make_convex
from .matching import nearest_words
from .pooling import SkipFrameAlign
from .quad_head import QuadPredictor
from .shared_heads import LightHead

_MARGIN = 0.5  # across a quad, in its thickness
_LEAST_IOU = 0.2  # with a word, for a quad to be pulled towards it
_LEAST_WEIGHT = 0.05  # of an RoI on text, in choosing those to train on


@dataclass_module
class QuadRefiner(nn.Module):
    """The quad head again, with each quad's least rectangle in the place of the upright box."""

    pooler: SkipFrameAlign
    head: LightHead
    predictor: QuadPredictor
    quads_per_image: int
    loss_weight: float

    def forward(
        self, levels: Sequence[Tensor], images: Tensor, frames: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Logits (R,) and quads (R, 4, 2) in pixels, for (R, 2, 3) tight frames in `images`."""
        _, vectors = self.head(self.pooler(levels, images, _with_margins(frames)))
        unit_square = (torch.arange(4, device=frames.device)[None] // 2).float()
        logits, corners = self.predictor(vectors, unit_square)
        along, across, origin = frames[:, None].unbind(dim=3)  # each (R, 1, 2)
        return logits, origin + corners[..., :1] * along + corners[..., 1:] * across

    def losses(
        self,
        levels: Sequence[Tensor],
        quads: Tensor,
        weights: Tensor,
        images: Tensor,
        truth: Truth,
    ) -> dict[str, Tensor]:
        """For some of the (R, 4, 2) `quads` of the (R,) `images`, drawn by their `weights`."""
        count = min(len(quads), self.quads_per_image * len(truth.counts))
        rows = (weights / torch.empty_like(weights).exponential_()).topk(count).indices
        drawn, images = make_convex(quads[rows]), images[rows]
        # Not the word of its RoI: the upright boxes of close slanted lines are nearly the same.
        ious, words = nearest_words(drawn, images, truth)
        logits, refined = self(levels, images, quad_frames(drawn, 0).float())
        is_text, wanted = ious >= _LEAST_IOU, truth.quads[words]
        losses = self.predictor.losses(logits, refined, None, is_text, wanted)
        return {f"{name}_refined": self.loss_weight * loss for name, loss in losses.items()}


def difficulty(logits: Tensor, is_text: Tensor) -> Tensor:
    """How much each RoI's quad has to teach the refiner."""
    scores = logits.sigmoid()
    return scores * (1 - scores) + _LEAST_WEIGHT * is_text


def _with_margins(frames: Tensor) -> Tensor:
    along, across, origin = frames.unbind(dim=2)
    # The longer a line is, the further off its ends may be.
    ends = _MARGIN * (across.norm(dim=1, keepdim=True) / along.norm(dim=1, keepdim=True)).sqrt()
    origin = origin - ends * along - _MARGIN * across
    return torch.stack([along * (1 + 2 * ends), across * (1 + 2 * _MARGIN), origin], dim=2)


def build_refiner(model: CfgNode, levels: Sequence[ShapeSpec]) -> QuadRefiner:
    """The refiner of `MODEL.QUAD_REFINER`. Its losses are those of `MODEL.QUAD_HEAD`."""
    options, quad = model.QUAD_REFINER, model.QUAD_HEAD
    rows, columns = options.POOLER_SIZE
    return QuadRefiner(
        SkipFrameAlign(levels, options.CONV_DIM, size=(rows, columns), norm=quad.NORM),
        LightHead(options.CONV_DIM, options.FC_DIM, rows * columns, quad.NORM),
        QuadPredictor(quad, in_channels=options.FC_DIM, loss_units="word"),
        **fields_of(options, QuadRefiner),
    )

"""An RPN for each pyramid level, and one NMS across them (sections 3.2 and 3.4)."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.layers import ShapeSpec
from detectron2.modeling import PROPOSAL_GENERATOR_REGISTRY, build_anchor_generator
from detectron2.modeling.box_regression import Box2BoxTransform
from detectron2.structures import Boxes, ImageList, Instances
from torch import Tensor, nn
from torchvision.ops import nms

from ...families.pan.family import ProposalLimit
from ..layers import conv_block, dataclass_module, init_gaussian
from .matching import BoxMatcher
from .rpn_losses import AnchorTargets, QualityFocalLoss, SampledLoss

_CODER = Box2BoxTransform((1.0, 1.0, 1.0, 1.0))


class LevelRPN(nn.Module):
    """The anchors of one level, and the small network that scores and moves them."""

    def __init__(
        self, shape: ShapeSpec, cell_anchors: Tensor, *, separable: bool, norm: str, prior: float
    ) -> None:
        super().__init__()
        width, self.stride = shape.channels, shape.stride
        self.register_buffer("cell_anchors", cell_anchors.clone(), persistent=False)
        self.conv = conv_block(width, width, 3, norm, groups=width if separable else 1)
        if separable:
            self.conv = nn.Sequential(*self.conv[:-1], *conv_block(width, width, 1, norm))
        self.score = nn.Conv2d(width, len(cell_anchors), 1)
        self.shift = nn.Conv2d(width, len(cell_anchors) * 4, 1)
        init_gaussian(self.score, 0.01)
        init_gaussian(self.shift, 0.01)
        nn.init.constant_(self.score.bias, math.log(prior / (1 - prior)))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (B, N) and box deltas (B, N, 4), ordered by row, then column, then anchor."""
        hidden = self.conv(features)
        logits = self.score(hidden).permute(0, 2, 3, 1).flatten(1)
        deltas = self.shift(hidden).permute(0, 2, 3, 1).reshape(features.shape[0], -1, 4)
        return logits.float(), deltas.float()

    def anchors(self, indices: Tensor, columns: int) -> Tensor:
        """The (N, 4) anchors at `indices` of a map so many `columns` wide."""
        cell = indices // len(self.cell_anchors)
        x, y = cell % columns, cell // columns
        centres = (torch.stack([x, y, x, y], dim=1).float() + 0.5) * self.stride
        return centres + self.cell_anchors[indices % len(self.cell_anchors)]


@PROPOSAL_GENERATOR_REGISTRY.register()
@dataclass_module
class TextRPN(nn.Module):
    """Unlike Detectron2's RPN, levels have their own weights and suppress one another.

    Args:
        levels: the `LevelRPN` of each level of the pyramid, by its name.
        matcher, loss: label the anchors, and score them.
        others: see the keys of MODEL.RPN and MODEL.TEXT_RPN.

    Returns:
        Each picture's `proposal_boxes` (N, 4) and `objectness_logits` (N,), and the losses.
    """

    _: KW_ONLY
    levels: nn.ModuleDict
    matcher: BoxMatcher
    loss: SampledLoss | QualityFocalLoss
    test_limit: ProposalLimit
    nms_threshold: float
    level_nms_thresholds: Sequence[float]
    train_limit: int
    candidates_per_proposal: int
    min_score: float

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: dict[str, ShapeSpec]) -> dict[str, Any]:
        rpn, text = cfg.MODEL.RPN, cfg.MODEL.TEXT_RPN
        shapes = [input_shape[name] for name in rpn.IN_FEATURES]
        cell_anchors = build_anchor_generator(cfg, shapes).cell_anchors
        count, weight = rpn.BATCH_SIZE_PER_IMAGE, rpn.BBOX_REG_LOSS_WEIGHT
        sampled = SampledLoss(count, rpn.POSITIVE_FRACTION, weight, rpn.SMOOTH_L1_BETA)
        loss = QualityFocalLoss(weight) if text.LOSS == "quality_focal" else sampled
        levels = {
            name: LevelRPN(shape, cells, separable=text.SEPARABLE, norm=text.NORM, prior=loss.prior)
            for name, shape, cells in zip(rpn.IN_FEATURES, shapes, cell_anchors, strict=True)
        }
        for level in levels.values():
            init_gaussian(level.conv, cfg.MODEL.INIT_STD)
        return {
            "levels": nn.ModuleDict(levels),
            "matcher": BoxMatcher(
                rpn.IOU_THRESHOLDS, text.BEST_ANCHORS, cfg.MODEL.DONT_CARE_OVERLAP
            ),
            "loss": loss,
            "nms_threshold": rpn.NMS_THRESH,
            "level_nms_thresholds": text.LEVEL_NMS_THRESH,
            "train_limit": rpn.POST_NMS_TOPK_TRAIN,
            "test_limit": ProposalLimit(rpn.POST_NMS_TOPK_TEST, text.PROPOSALS_PER_MEGAPIXEL),
            "candidates_per_proposal": text.CANDIDATES_PER_PROPOSAL,
            "min_score": text.MIN_SCORE_TEST,
        }

    def forward(
        self,
        images: ImageList,
        features: dict[str, Tensor],
        gt_instances: list[Instances] | None = None,
        dont_care: Sequence[Boxes] | None = None,
    ) -> tuple[list[Instances], dict[str, Tensor]]:
        outputs = self.run_levels(features)
        proposals = []
        for index, (height, width) in enumerate(images.image_sizes):
            limit = self.train_limit if self.training else self.test_limit(height, width)
            boxes, logits = self.propose(features, outputs, index, (height, width), limit)
            found = Instances((height, width), proposal_boxes=Boxes(boxes))
            found.objectness_logits = logits
            proposals.append(found)
        if not self.training:
            return proposals, {}
        assert gt_instances is not None, "training needs ground truth"
        targets = self.targets(features, gt_instances, dont_care)
        logits, deltas = (torch.cat(parts, dim=1) for parts in zip(*outputs, strict=True))
        return proposals, self.loss(logits, deltas, targets, _CODER)

    def run_levels(self, features: dict[str, Tensor]) -> list[tuple[Tensor, Tensor]]:
        return [level(features[name]) for name, level in self.levels.items()]

    @torch.no_grad()
    def propose(
        self,
        features: dict[str, Tensor],
        outputs: list[tuple[Tensor, Tensor]],
        image: int,
        size: Sequence[int | Tensor],
        limit: int | Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Boxes (N, 4) and logits (N,) in one `image` of the batch, by falling score."""
        corner = torch.stack([torch.as_tensor(side) for side in size]).flip(0).repeat(2)
        found = []
        for index, (name, level) in enumerate(self.levels.items()):
            logits, deltas = (output[image] for output in outputs[index])
            chosen = self._candidates(logits, limit * self.candidates_per_proposal)
            anchors = level.anchors(chosen, features[name].shape[3])
            boxes = _CODER.apply_deltas(deltas[chosen], anchors).clamp(min=0)
            boxes, logits = torch.minimum(boxes, corner.to(boxes)), logits[chosen]
            if self.level_nms_thresholds:
                kept = nms(boxes, logits, self.level_nms_thresholds[index])
                boxes, logits = boxes[kept], logits[kept]
            found.append((boxes, logits))
        boxes, logits = (torch.cat(parts) for parts in zip(*found, strict=True))
        kept = nms(boxes, logits, self.nms_threshold)[:limit]
        return boxes[kept], logits[kept]

    def _candidates(self, logits: Tensor, count: int | Tensor) -> Tensor:
        if self.training:
            return logits.topk(min(int(count), len(logits))).indices
        least = math.log(self.min_score / (1 - self.min_score)) if self.min_score else -1e9
        # The best anchor always passes, so that no later step meets an empty tensor.
        passing = (logits >= logits.max().clamp(max=least)).nonzero()[:, 0]
        return passing[logits[passing].argsort(descending=True)[:count]]

    def targets(
        self,
        features: dict[str, Tensor],
        gt_instances: list[Instances],
        dont_care: Sequence[Boxes] | None = None,
    ) -> AnchorTargets:
        per_level = []
        for name, level in self.levels.items():
            rows, columns = features[name].shape[2:]
            count = rows * columns * len(level.cell_anchors)
            per_level.append(
                level.anchors(torch.arange(count, device=features[name].device), columns)
            )
        anchors = torch.cat(per_level)
        labels, boxes = [], []
        for index, truth in enumerate(gt_instances):
            regions = dont_care[index] if dont_care else None
            image_labels, matches = self.matcher(Boxes(anchors), truth.gt_boxes, regions)
            labels.append(image_labels)
            boxes.append(truth.gt_boxes.tensor[matches] if len(truth) else anchors)
        sizes = [len(level) for level in per_level]
        return AnchorTargets(anchors, sizes, torch.stack(labels), torch.stack(boxes))

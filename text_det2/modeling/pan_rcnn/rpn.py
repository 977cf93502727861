"""An RPN for each pyramid level, and one NMS across them (sections 3.2 and 3.4)."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.layers import ShapeSpec
from detectron2.modeling import PROPOSAL_GENERATOR_REGISTRY, build_anchor_generator
from detectron2.modeling.box_regression import Box2BoxTransform
from detectron2.structures import Boxes, ImageList, Instances
from torch import Tensor, nn
from torchvision.ops import batched_nms, nms

from ...families.pan.family import ProposalLimit
from ..layers import conv_block, dataclass_module, init_gaussian
from .batches import Truth
from .matching import BoxMatcher
from .rpn_losses import AnchorTargets, QualityFocalLoss, SampledLoss

_CODER = Box2BoxTransform((1.0, 1.0, 1.0, 1.0))


@dataclass(frozen=True)
class Proposals(Sequence):
    """A training batch's, as tensors. Detectron2's heads take it for a list of `Instances`."""

    sizes: list[tuple[int, int]]
    boxes: Tensor  # (B, K, 4), by falling score. Empty ones fill each row.
    logits: Tensor  # (B, K)

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: Any) -> Instances:
        boxes, logits = Boxes(self.boxes[index]), self.logits[index]
        found = Instances(self.sizes[index], proposal_boxes=boxes, objectness_logits=logits)
        return found[logits > -math.inf]


def _suppressed(boxes: Tensor, logits: Tensor, threshold: float) -> Tensor:
    """The (B, K) logits, with -inf for the (B, K, 4) boxes that NMS removes from their picture."""
    images = torch.arange(len(boxes), device=boxes.device)[:, None].expand_as(logits).flatten()
    flat = logits.flatten()
    kept = batched_nms(boxes.flatten(0, 1), flat, images, threshold)
    return torch.full_like(flat, -math.inf).index_copy_(0, kept, flat[kept]).view_as(logits)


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
        gt_instances: list[Instances] | Truth | None = None,
    ) -> tuple[Sequence[Instances], dict[str, Tensor]]:
        outputs = self.run_levels(features)
        if self.training:
            assert gt_instances is not None, "training needs ground truth"
            targets = self.targets(features, Truth.of(gt_instances))
            logits, deltas = (torch.cat(parts, dim=1) for parts in zip(*outputs, strict=True))
            proposals = self._propose_for_batch(logits, deltas, targets, images.image_sizes)
            return proposals, self.loss(logits, deltas, targets, _CODER)
        found = []
        for index, (height, width) in enumerate(images.image_sizes):
            size = height, width
            boxes, logits = self.propose(features, outputs, index, size, self.test_limit(*size))
            found.append(Instances(size, proposal_boxes=Boxes(boxes), objectness_logits=logits))
        return found, {}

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
        least = math.log(self.min_score / (1 - self.min_score)) if self.min_score else -1e9
        # The best anchor always passes, so that no later step meets an empty tensor.
        passing = (logits >= logits.max().clamp(max=least)).nonzero()[:, 0]
        return passing[logits[passing].argsort(descending=True)[:count]]

    @torch.no_grad()
    def _propose_for_batch(
        self, logits: Tensor, deltas: Tensor, targets: AnchorTargets, sizes: list[tuple[int, int]]
    ) -> Proposals:
        """`propose` without a least score, for (B, N) logits, in shapes that the host knows."""
        corners = torch.tensor(sizes).flip(1).repeat(1, 2)[:, None].to(logits, non_blocking=True)
        found, first, count = [], 0, self.train_limit * self.candidates_per_proposal
        for index, size in enumerate(targets.level_sizes):
            best, chosen = logits[:, first : first + size].topk(min(count, size))
            chosen, first = chosen + first, first + size
            moves = deltas.take_along_dim(chosen[..., None], dim=1).flatten(0, 1)
            boxes = _CODER.apply_deltas(moves, targets.anchors[chosen.flatten()])
            boxes = boxes.view(len(sizes), -1, 4).clamp(min=0).minimum(corners)
            if self.level_nms_thresholds:
                best = _suppressed(boxes, best, self.level_nms_thresholds[index])
            found.append((boxes, best))
        boxes, best = (torch.cat(parts, dim=1) for parts in zip(*found, strict=True))
        best = _suppressed(boxes, best, self.nms_threshold)
        best, kept = best.topk(min(self.train_limit, best.shape[1]))
        boxes = boxes.take_along_dim(kept[..., None], dim=1) * (best > -math.inf)[..., None]
        return Proposals(sizes, boxes, best)

    def targets(self, features: dict[str, Tensor], truth: Truth) -> AnchorTargets:
        per_level = []
        for name, level in self.levels.items():
            rows, columns = features[name].shape[2:]
            count = rows * columns * len(level.cell_anchors)
            per_level.append(
                level.anchors(torch.arange(count, device=features[name].device), columns)
            )
        anchors, sizes = torch.cat(per_level), [len(level) for level in per_level]
        labels, words = self.matcher(anchors, truth)
        return AnchorTargets(anchors, sizes, labels, words, truth.boxes)

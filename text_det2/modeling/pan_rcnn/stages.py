"""The stages of any R-CNN that has `QuadROIHeads`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import torch
from detectron2.config import CfgNode
from detectron2.structures import ImageList
from torch import Tensor, nn

from ...errors import InputError
from ...families.pan.family import PROPOSALS, PanFamily
from ..stages import Stages
from .roi_heads import QuadROIHeads
from .rpn import TextRPN


class PanStages(Stages):
    family_type = PanFamily

    @classmethod
    def of(cls, cfg: CfgNode, model: nn.Module) -> Self | None:
        if not isinstance(getattr(model, "roi_heads", None), QuadROIHeads):
            return None
        family, rpn = model.roi_heads.family, model.proposal_generator
        if isinstance(rpn, TextRPN):
            family = replace(family, limit=rpn.test_limit)
        if cfg.TEST.SHAPE == "quad":  # a model whose result is the quad never needs its masks
            family = replace(family, has_masks=False)
        return cls(model, family, model.backbone.size_divisibility)

    def forward(self, stage: str, *inputs: Tensor) -> Sequence[Tensor]:
        model, rpn = self.model, self.model.proposal_generator
        if stage != PROPOSALS:
            return model.roi_heads.run_stage(stage, *inputs)
        image, limit = inputs
        pixels, size = image.permute(0, 3, 1, 2), image.shape[1:3]
        if model.input_format == "BGR":
            pixels = pixels[:, [2, 1, 0]]
        features = model.backbone((pixels.float() - model.pixel_mean) * (1 / model.pixel_std))
        if isinstance(rpn, TextRPN):
            proposals = rpn.propose(features, rpn.run_levels(features), 0, size, limit)
        elif torch.jit.is_tracing():
            raise InputError("An export needs TextRPN. `detect --model` also takes a run folder.")
        else:
            (found,), _ = rpn(ImageList(pixels, [tuple(size)]), features)
            proposals = found.proposal_boxes.tensor, found.objectness_logits
        return *proposals, *model.roi_heads.maps(features)

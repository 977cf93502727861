"""The second stage: quads, perhaps refined, then masks for those that survive (section 3.3)."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.layers import ShapeSpec
from detectron2.modeling import ROI_HEADS_REGISTRY
from detectron2.structures import ImageList, Instances
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from ...config.defaults import fields_of
from ...errors import InputError
from ...families.pan.decoder import QuadDecoder
from ...families.pan.family import MASKS, PROPOSALS, QUADS, REFINER, PanFamily, ProposalLimit
from ...families.pan.text_map import STRIDE
from ...geometry.frames import box_frames
from ..backbone.trunk import wants_imagenet_weights
from ..instances import to_instances
from ..layers import dataclass_module, init_gaussian, init_he
from ..stages import array_runner, to_arrays
from .batches import Truth
from .mask_head import MaskHead, mask_targets
from .matching import BoxMatcher
from .pooling import SkipFrameAlign, build_box_pooler
from .quad_head import QuadPredictor, favour_long
from .refiner import QuadRefiner, build_refiner, difficulty
from .roi_sampling import RoISampler, SampledRoIs
from .rpn import Proposals
from .shared_heads import LightHead, Res5Head
from .text_map import TextMapHead


@ROI_HEADS_REGISTRY.register()
@dataclass_module
class QuadROIHeads(nn.Module):
    """Predicts `pred_quads` and `pred_polygons` beside the usual fields, for one class.

    Args:
        in_features: the pyramid's levels, finest first.
        sampler: chooses the RoIs of a training step.
        pooler, head, predictor: from boxes to (R, C, S, S) maps, to (R, D) vectors, to quads.
        decoder: from quads to words.
        mask_pooler: without one, masks are predicted from the maps of the shared `head`.
        others: see the keys of MODEL.QUAD_HEAD and MODEL.TEXT_MASK_HEAD.

    Returns:
        Each picture's `Instances`, which in training are the proposals, and the losses.
    """

    _: KW_ONLY
    in_features: Sequence[str]
    sampler: RoISampler
    pooler: nn.Module
    head: Res5Head | LightHead
    predictor: QuadPredictor
    decoder: QuadDecoder
    refiner: QuadRefiner | None
    text_map: TextMapHead | None
    mask_head: MaskHead | None
    mask_pooler: SkipFrameAlign | None
    mask_weight: float
    masks_per_image: int
    proposal_score_weight: float
    long_aspect: float
    threshold: float

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: dict[str, ShapeSpec]) -> dict[str, Any]:
        roi, quad, mask = cfg.MODEL.ROI_HEADS, cfg.MODEL.QUAD_HEAD, cfg.MODEL.TEXT_MASK_HEAD
        refiner = cfg.MODEL.QUAD_REFINER
        levels = [input_shape[name] for name in roi.IN_FEATURES]
        head: Res5Head | LightHead
        if quad.RES5:
            frozen_norm = cfg.MODEL.TRUNK.FROZEN_NORM
            head = Res5Head(
                quad.RES5, pretrained=wants_imagenet_weights(cfg), frozen_norm=frozen_norm
            )
        else:
            head = LightHead(quad.CONV_DIM, quad.FC_DIM, quad.POOLER_RESOLUTION**2, quad.NORM)
        new_layers = {"pooler": build_box_pooler(quad, levels, head.in_channels)}
        if cfg.MODEL.MASK_ON:
            width = head.map_channels
            if mask.FRAME == "quad":
                width = mask.CONV_DIM
                new_layers["mask_pooler"] = SkipFrameAlign(
                    levels, width, size=mask.POOLER_SIZE, norm=mask.NORM
                )
            new_layers["mask_head"] = MaskHead(width, mask.CONV_DIM, mask.NUM_CONV, mask.NORM)
        for layers in new_layers.values():
            init_gaussian(layers, cfg.MODEL.INIT_STD)
        if quad.RES5 and cfg.MODEL.INIT_STD:
            init_he(new_layers["pooler"])  # res5 expects an input as strong as res4's
        if (text_map := cfg.MODEL.TEXT_MAP).ENABLED:
            if levels[0].stride != STRIDE:
                raise InputError("MODEL.TEXT_MAP needs p2 first in MODEL.ROI_HEADS.IN_FEATURES.")
            options = text_map.CONV_DIM, quad.NORM, text_map.LOSS_WEIGHT
            new_layers["text_map"] = TextMapHead(levels[0].channels, *options)
        matcher = BoxMatcher(roi.IOU_THRESHOLDS, 0, cfg.MODEL.DONT_CARE_OVERLAP)
        sampling = fields_of(roi, RoISampler) | fields_of(quad, RoISampler)
        absent = dict.fromkeys(["text_map", "mask_head", "mask_pooler"])
        return {
            **absent | new_layers | fields_of(quad, cls) | fields_of(mask, cls),
            "in_features": roi.IN_FEATURES,
            "sampler": RoISampler(matcher, roi.BATCH_SIZE_PER_IMAGE, **sampling),
            "head": head,
            "refiner": build_refiner(cfg.MODEL, levels) if refiner.ENABLED else None,
            "predictor": QuadPredictor(quad, in_channels=head.vector_channels),
            "decoder": QuadDecoder(
                roi.NMS_THRESH_TEST,
                mask.FRAME,
                mask.MARGIN,
                mask.MIN_THICKNESS,
                straight_fill=mask.STRAIGHT_FILL,
                refined_scores=refiner.SCORE_RANGE,
                refiner_nms_threshold=refiner.NMS_THRESH,
                refiner_passes=refiner.PASSES,
                refiner_weight=refiner.SCORE_WEIGHT,
                text_weight=text_map.SCORE_WEIGHT,
                **fields_of(text_map, QuadDecoder),
            ),
            "mask_weight": mask.LOSS_WEIGHT,
            "threshold": roi.SCORE_THRESH_TEST,
        }

    def forward(
        self,
        images: ImageList,
        features: dict[str, Tensor],
        proposals: Sequence[Instances],
        targets: list[Instances] | Truth | None = None,
    ) -> tuple[Sequence[Instances], dict[str, Tensor]]:
        if not self.training:
            return [self._detect(features, *pair) for pair in enumerate(proposals)], {}
        assert targets is not None, "training needs ground truth"
        if isinstance(proposals, Proposals):
            boxes = proposals.boxes
        else:
            boxes = pad_sequence([found.proposal_boxes.tensor for found in proposals], True)
        levels, truth = [features[name] for name in self.in_features], Truth.of(targets)
        rois = self.sampler(boxes, truth, self.masks_per_image)
        return proposals, self._losses(levels, rois, truth)

    @property
    def family(self) -> PanFamily:
        """Its limit is unused here, where the proposals are given."""
        parts = (part is not None for part in (self.text_map, self.refiner, self.mask_head))
        return PanFamily(self.decoder, ProposalLimit(0, 0), list(self.in_features), *parts)

    def maps(self, features: dict[str, Tensor]) -> list[Tensor]:
        """What follows the proposals among the first stage's outputs."""
        levels = [features[name] for name in self.in_features]
        text_map = [] if self.text_map is None else [self.text_map(levels[0])]
        return [level.permute(0, 2, 3, 1) for level in levels] + text_map

    def run_stage(self, stage: str, *inputs: Tensor) -> Sequence[Tensor]:
        """Any of the family's stages after the first."""
        count = len(self.in_features)
        levels = [level.permute(0, 3, 1, 2) for level in inputs[-count:]]
        run: Any = {QUADS: self._quads, REFINER: self._refined, MASKS: self._masks}[stage]
        images = torch.zeros_like(inputs[0].flatten(1)[:, 0]).long()  # all are in one picture
        return run(levels, images, *inputs[:-count])

    def _quads(
        self, levels: list[Tensor], images: Tensor, boxes: Tensor, rpn_logits: Tensor
    ) -> list[Tensor]:
        _, vectors = self.head(self.pooler(levels, images, boxes))
        logits, quads = self.predictor(vectors, boxes)
        scores = logits.sigmoid()
        if weight := self.proposal_score_weight:
            scores = scores ** (1 - weight) * rpn_logits.float().sigmoid() ** weight
        return [quads, favour_long(scores, quads, self.long_aspect)]

    def _refined(self, levels: list[Tensor], images: Tensor, frames: Tensor) -> list[Tensor]:
        assert self.refiner is not None
        logits, quads = self.refiner(levels, images, frames)
        return [quads, favour_long(logits.sigmoid(), quads, self.long_aspect)]

    def _masks(self, levels: list[Tensor], images: Tensor, frames: Tensor) -> list[Tensor]:
        assert self.mask_head is not None
        if self.mask_pooler is not None:
            maps = self.mask_pooler(levels, images, frames)
        else:
            boxes = torch.cat([frames[:, :, 2], frames.sum(dim=2)], dim=1)
            maps, _ = self.head(self.pooler(levels, images, boxes))
        return [self.mask_head(maps)[:, 0].float().sigmoid()]

    @torch.no_grad()
    def _detect(self, features: dict[str, Tensor], index: int, found: Instances) -> Instances:
        family, boxes = self.family, found.proposal_boxes.tensor
        maps = self.maps({name: level[index : index + 1] for name, level in features.items()})
        proposed = to_arrays(
            family.stages[PROPOSALS], [boxes, found.objectness_logits.float(), *maps]
        )
        run = array_runner(family, self.run_stage, boxes.device)
        words = family.decode(proposed, run, self.threshold).words
        return to_instances(words, found.image_size, boxes.device)

    def _losses(self, levels: list[Tensor], rois: SampledRoIs, truth: Truth) -> dict[str, Tensor]:
        maps, vectors = self.head(self.pooler(levels, rois.images, rois.boxes))
        logits, quads = self.predictor(vectors, rois.boxes)
        text = rois.words > 0
        losses = self.predictor.losses(logits, quads, rois.boxes, text, truth.quads[rois.words])
        quads = quads.detach()
        if self.refiner is not None:
            weights = difficulty(logits.detach(), text)
            losses |= self.refiner.losses(levels, quads, weights, rois.images, truth)
        if self.mask_head is None:
            return losses

        rows = rois.with_masks
        if self.mask_pooler is None:
            frames, maps = box_frames(rois.boxes[rows]), maps[rows]
        else:
            # Frames come from the predicted quads, errors and all, as they will at test time.
            frames = self.decoder.frames(quads[rows].double()).float()
            maps = self.mask_pooler(levels, rois.images[rows], frames)
        logits = self.mask_head(maps)[:, 0].float()
        wanted = mask_targets(truth.outlines[rois.words[rows]], frames, logits.shape[1:])
        # A sum, which is 0 without text: DDP needs every weight to get a gradient.
        loss = F.binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
        return losses | {"loss_mask": self.mask_weight * loss / max(wanted.numel(), 1)}

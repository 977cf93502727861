"""The second stage: quads, perhaps refined, then masks for those that survive (section 3.3)."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
import torch
from detectron2.config import CfgNode
from detectron2.layers import ShapeSpec
from detectron2.modeling import ROI_HEADS_REGISTRY
from detectron2.structures import Boxes, ImageList, Instances
from torch import Tensor, nn
from torch.nn import functional as F

from ...config.defaults import fields_of
from ...errors import InputError
from ...families.pan.decoder import QuadDecoder
from ...families.pan.family import MASKS, PROPOSALS, QUADS, REFINER, PanFamily, ProposalLimit
from ...families.pan.text_map import STRIDE
from ...geometry.frames import box_frames
from ..backbone.trunk import wants_imagenet_weights
from ..instances import to_instances
from ..layers import dataclass_module, init_gaussian
from ..stages import array_runner, to_arrays
from .mask_head import MaskHead, mask_target
from .matching import BoxMatcher
from .pooling import SkipFrameAlign, build_box_pooler
from .quad_head import QuadPredictor, favour_long
from .refiner import QuadRefiner, build_refiner, difficulty
from .roi_sampling import RoISampler, SampledRoIs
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
        proposals: list[Instances],
        targets: list[Instances] | None = None,
        dont_care: Sequence[Boxes] | None = None,
    ) -> tuple[list[Instances], dict[str, Tensor]]:
        if not self.training:
            return [self._detect(features, *pair) for pair in enumerate(proposals)], {}
        assert targets is not None, "training needs ground truth"
        samples = [
            self.sampler(found.proposal_boxes, truth, dont_care[index] if dont_care else None)
            for index, (found, truth) in enumerate(zip(proposals, targets, strict=True))
        ]
        return proposals, self._losses([features[name] for name in self.in_features], samples)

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
        return run(levels, *inputs[:-count])

    def _quads(self, levels: list[Tensor], boxes: Tensor, rpn_logits: Tensor) -> list[Tensor]:
        _, vectors = self.head(self.pooler(levels, [Boxes(boxes)]))
        logits, quads = self.predictor(vectors, boxes)
        scores = logits.sigmoid()
        if weight := self.proposal_score_weight:
            scores = scores ** (1 - weight) * rpn_logits.float().sigmoid() ** weight
        return [quads, favour_long(scores, quads, self.long_aspect)]

    def _refined(self, levels: list[Tensor], frames: Tensor) -> list[Tensor]:
        assert self.refiner is not None
        logits, quads = self.refiner(levels, [frames])
        return [quads, favour_long(logits.sigmoid(), quads, self.long_aspect)]

    def _masks(self, levels: list[Tensor], frames: Tensor) -> list[Tensor]:
        assert self.mask_head is not None
        if self.mask_pooler is not None:
            maps = self.mask_pooler(levels, [frames])
        else:
            boxes = torch.cat([frames[:, :, 2], frames.sum(dim=2)], dim=1)
            maps, _ = self.head(self.pooler(levels, [Boxes(boxes)]))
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

    def _losses(self, levels: list[Tensor], samples: list[SampledRoIs]) -> dict[str, Tensor]:
        boxes = torch.cat([sample.boxes.tensor for sample in samples])
        maps, vectors = self.head(self.pooler(levels, [sample.boxes for sample in samples]))
        logits, quads = self.predictor(vectors, boxes)
        if not quads.isfinite().all():
            raise FloatingPointError("Predicted quads are infinite or NaN: training has diverged.")
        text = torch.cat([sample.is_text for sample in samples])
        wanted = torch.cat([sample.quads for sample in samples])
        losses = self.predictor.losses(logits, quads, boxes, text, wanted)
        if self.refiner is not None:
            counts = torch.tensor([len(sample.boxes) for sample in samples])
            images, words = torch.repeat_interleave(counts), [s.all_quads for s in samples]
            weights = difficulty(logits.detach(), text)
            losses |= self.refiner.losses(levels, quads.detach(), weights, images, words)
        if self.mask_head is not None:
            losses["loss_mask"] = self.mask_weight * self._mask_loss(levels, samples, maps, quads)
        return losses

    def _mask_loss(
        self, levels: list[Tensor], samples: list[SampledRoIs], maps: Tensor, quads: Tensor
    ) -> Tensor:
        assert self.mask_head is not None
        polygons = [sample.polygons[: self.masks_per_image] for sample in samples]
        counts = [len(words) for words in polygons]
        starts = np.cumsum([0] + [len(sample.boxes) for sample in samples])
        rows = [start + row for start, n in zip(starts, counts, strict=False) for row in range(n)]
        if self.mask_pooler is None:
            boxes = torch.cat([sample.boxes.tensor for sample in samples])
            frames, maps = box_frames(boxes[rows].cpu().numpy()), maps[rows]
        else:
            # Frames come from the predicted quads, errors and all, as they will at test time.
            frames = self.decoder.frames(quads[rows].detach().cpu().numpy())
            maps = self.mask_pooler(levels, torch.as_tensor(frames).to(quads).split(counts))
        logits = self.mask_head(maps)[:, 0].float()
        if not rows:
            return logits.sum()  # zero, but DDP needs every weight to get a gradient
        words = [word for picture in polygons for word in picture]
        wanted = [mask_target(*pair, logits.shape[1:]) for pair in zip(words, frames, strict=True)]
        wanted = torch.as_tensor(np.stack(wanted), device=logits.device)
        return F.binary_cross_entropy_with_logits(logits, wanted)

"""A third family, made outside the package: a text probability for each pixel."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from detectron2.modeling import META_ARCH_REGISTRY
from detectron2.structures import BitMasks
from torch import nn

from text_det2 import TextInstance
from text_det2.families import Array, Family, Look, Stage
from text_det2.geometry.quads import box_corners
from text_det2.modeling.stages import Stages


@dataclass(frozen=True)
class InkFamily(Family):
    name = "ink"
    stage_names = ("ink",)

    least_area: int

    @property
    def stages(self):
        image = Array("image", (1, "height", "width", 3), "uint8")
        return {"ink": Stage([image], [Array("text", ("rows", "columns"))])}

    def look(self, image, run, threshold):
        (text,) = run("ink", image[None])
        _, labels, stats, _ = cv2.connectedComponentsWithStats((text > 0.5).view(np.uint8))
        words = []
        for label, (left, top, width, height, area) in enumerate(stats[1:], 1):
            quad = box_corners(np.array([left, top, left + width, top + height], float))
            score = float(text[labels == label].mean())
            if area >= self.least_area and score >= threshold:
                words.append(TextInstance(quad, quad, score))
        return Look(words)


@META_ARCH_REGISTRY.register()
class InkNet(nn.Module):
    def __init__(self, cfg):
        super().__init__()
        self.logits = nn.Sequential(nn.MaxPool2d((3, 11), 1, (1, 5)), nn.Conv2d(3, 1, 1))
        nn.init.zeros_(self.logits[1].weight)

    def text_logits(self, images):
        return self.logits(1 - images / 128)[:, 0]

    def forward(self, records):
        losses = []
        for record in records:
            logits = self.text_logits(record["image"][None].float())[0]
            words = BitMasks.from_polygon_masks(record["instances"].gt_masks, *logits.shape)
            truth = words.tensor.any(dim=0).float()
            losses.append(nn.functional.binary_cross_entropy_with_logits(logits, truth))
        return {"loss_ink": torch.stack(losses).mean()}


class InkStages(Stages):
    family_type = InkFamily

    @classmethod
    def of(cls, cfg, model):
        is_ink = isinstance(model, InkNet)
        return cls(model, InkFamily(least_area=200), size_multiple=1) if is_ink else None

    def forward(self, stage, image):
        return [self.model.text_logits(image.permute(0, 3, 1, 2).float())[0].sigmoid()]

"""Skip-RoIAlign alone, under Detectron2's own box and mask heads."""

from typing import Any

from detectron2.config import CfgNode
from detectron2.layers import ShapeSpec
from detectron2.modeling import ROI_HEADS_REGISTRY, StandardROIHeads
from detectron2.modeling.poolers import convert_boxes_to_pooler_format
from detectron2.structures import Boxes
from torch import Tensor

from .pooling import SkipROIAlign


class SkipROIPooler(SkipROIAlign):
    """Called like `ROIPooler`."""

    def forward(self, features: list[Tensor], boxes: list[Boxes]) -> Tensor:  # type: ignore[override]
        rois = convert_boxes_to_pooler_format(boxes)
        return super().forward(features, rois[:, 0], rois[:, 1:])


@ROI_HEADS_REGISTRY.register()
class SkipROIHeads(StandardROIHeads):
    """`StandardROIHeads` that pool every RoI from all levels."""

    @classmethod
    def from_config(cls, cfg: CfgNode, input_shape: dict[str, ShapeSpec]) -> dict[str, Any]:
        arguments = super().from_config(cfg, input_shape)
        levels = [input_shape[name] for name in cfg.MODEL.ROI_HEADS.IN_FEATURES]
        heads = {"box_pooler": cfg.MODEL.ROI_BOX_HEAD, "mask_pooler": cfg.MODEL.ROI_MASK_HEAD}
        for name in sorted(heads.keys() & arguments.keys()):
            size, ratio = heads[name].POOLER_RESOLUTION, heads[name].POOLER_SAMPLING_RATIO
            arguments[name] = SkipROIPooler(levels, levels[0].channels, size, ratio, "")
        return arguments

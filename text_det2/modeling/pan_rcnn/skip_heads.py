"""Skip-RoIAlign alone, under Detectron2's own box and mask heads."""

from typing import Any

from detectron2.config import CfgNode
from detectron2.layers import ShapeSpec
from detectron2.modeling import ROI_HEADS_REGISTRY, StandardROIHeads

from .pooling import SkipROIAlign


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
            arguments[name] = SkipROIAlign(levels, levels[0].channels, size, ratio, "")
        return arguments

"""The paper's baseline: Detectron2's FPN over the same trunks and levels as PAN."""

from detectron2.config import CfgNode
from detectron2.layers import ShapeSpec
from detectron2.modeling import BACKBONE_REGISTRY, FPN

from ..layers import init_gaussian
from .levels import Levels
from .trunk import build_trunk, pyramid_inputs


class _TextFPN(FPN):
    def output_shape(self) -> Levels:
        return Levels(super().output_shape())


@BACKBONE_REGISTRY.register()
def build_text_fpn_backbone(cfg: CfgNode, input_shape: ShapeSpec) -> FPN:
    """Like `build_pan_backbone`, in its arguments and its levels, but by the keys of MODEL.FPN."""
    trunk = build_trunk(cfg, input_shape)
    fpn = _TextFPN(trunk, pyramid_inputs(trunk), cfg.MODEL.FPN.OUT_CHANNELS, cfg.MODEL.FPN.NORM)
    for layer in [*fpn.lateral_convs, *fpn.output_convs]:
        init_gaussian(layer, cfg.MODEL.INIT_STD)
    return fpn

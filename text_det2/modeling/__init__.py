"""The networks. Importing them registers them with Detectron2."""

# ruff: noqa: F401
from .backbone.fpn import build_text_fpn_backbone
from .backbone.pan import PAN, build_pan_backbone
from .backbone.trunk import TimmTrunk
from .cascade.meta_arch import TextCascade
from .pan_rcnn.meta_arch import PanRCNN
from .pan_rcnn.roi_heads import QuadROIHeads
from .pan_rcnn.rpn import TextRPN
from .pan_rcnn.skip_heads import SkipROIAlign, SkipROIHeads
from .pan_rcnn.stages import PanStages

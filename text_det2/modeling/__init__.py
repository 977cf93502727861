"""The networks. Importing them registers them with Detectron2."""

from .backbone import PAN, TimmTrunk, build_pan_backbone, build_text_fpn_backbone
from .cascade import TextCascade
from .pan_rcnn import PanRCNN, QuadROIHeads, SkipROIAlign, SkipROIHeads, TextRPN

__all__ = [
    "PAN",
    "PanRCNN",
    "QuadROIHeads",
    "SkipROIAlign",
    "SkipROIHeads",
    "TextCascade",
    "TextRPN",
    "TimmTrunk",
    "build_pan_backbone",
    "build_text_fpn_backbone",
]

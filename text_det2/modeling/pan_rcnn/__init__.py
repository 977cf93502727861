"""Mask R-CNN for text (Huang, Zhong, Sun and Huo, 2019), apart from its backbone."""

from .meta_arch import PanRCNN
from .pooling import SkipROIAlign
from .roi_heads import QuadROIHeads
from .rpn import TextRPN
from .skip_heads import SkipROIHeads
from .stages import PanStages

__all__ = ["PanRCNN", "PanStages", "QuadROIHeads", "SkipROIAlign", "SkipROIHeads", "TextRPN"]

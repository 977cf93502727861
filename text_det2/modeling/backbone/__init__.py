"""Trunks, and the pyramids over them."""

from .fpn import build_text_fpn_backbone
from .pan import PAN, build_pan_backbone
from .trunk import TimmTrunk

__all__ = ["PAN", "TimmTrunk", "build_pan_backbone", "build_text_fpn_backbone"]

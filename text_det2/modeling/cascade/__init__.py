"""The multi-scale FCN with cascaded instance segmentation (He and colleagues, 2017)."""

from .meta_arch import TextCascade
from .phases import Schedule

__all__ = ["Schedule", "TextCascade"]

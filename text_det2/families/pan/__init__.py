"""PAN R-CNN between its networks."""

from .family import PanFamily

__all__ = ["PanFamily"]

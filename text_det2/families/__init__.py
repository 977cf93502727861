"""What each kind of model does between its networks. Importing a family registers it."""

from .cascade import CascadeFamily
from .family import FAMILIES, Array, Family, Look, Runner, Stage
from .pan.family import PanFamily

__all__ = ["FAMILIES", "Array", "CascadeFamily", "Family", "Look", "PanFamily", "Runner", "Stage"]

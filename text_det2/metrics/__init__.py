"""The official protocols of the text detection benchmarks, on shared overlap code."""

from .levels import LEVELS
from .scene import SHAPES
from .scoring import PROTOCOLS, Evaluation, evaluate

__all__ = ["LEVELS", "PROTOCOLS", "SHAPES", "Evaluation", "evaluate"]

"""The official protocols of the text detection benchmarks, on shared overlap code."""

from .scene import SHAPES
from .scoring import PROTOCOLS, Evaluation, evaluate

__all__ = ["PROTOCOLS", "SHAPES", "Evaluation", "evaluate"]

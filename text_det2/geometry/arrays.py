"""Geometry that training needs too is written once, on the names that NumPy and PyTorch share."""

import sys
from typing import Any

type Array = Any  # a NumPy array, or a tensor on any device


def namespace(array: Array) -> Any:
    """The module `numpy` or `torch`, whichever made `array`."""
    return sys.modules[type(array).__module__.partition(".")[0]]

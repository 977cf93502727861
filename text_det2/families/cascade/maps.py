"""What the block FCN and TL-CNN give: a probability for each cell and, for lite, a text height."""

import numpy as np

STRIDE = 4  # pixels to a cell: the trunk's 16, unpooled twice
PROBABILITY, LOG_HEIGHT = 0, 1  # the channels
_USUAL_HEIGHT = 24.0


def to_log_height(pixels: float) -> float:
    return float(np.log2(pixels / _USUAL_HEIGHT))


def from_log_height(value: float) -> float:
    # An untrained network may say anything.
    return _USUAL_HEIGHT * 2 ** min(max(float(value), -3.0), 5.0)

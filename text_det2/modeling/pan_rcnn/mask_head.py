"""The mask prediction network (Fig. 5), and its targets."""

from collections.abc import Sequence

import numpy as np
from detectron2.structures import polygons_to_bitmask
from torch import nn

from ...geometry.frames import to_frame
from ..layers import conv_block

_OVERSAMPLING = 4


class MaskHead(nn.Sequential):
    """From (R, C, H, W) maps to (R, 1, 2H, 2W) logits."""

    def __init__(self, in_channels: int, channels: int, convs: int, norm: str) -> None:
        widths = [in_channels] + [channels] * convs
        super().__init__(
            *(conv_block(width, channels, 3, norm) for width in widths[:-1]),
            nn.ConvTranspose2d(widths[-1], channels, 2, stride=2),
            nn.ReLU(inplace=True),
            nn.Conv2d(channels, 1, 1),
        )


def mask_target(
    polygons: Sequence[np.ndarray], frame: np.ndarray, size: Sequence[int]
) -> np.ndarray:
    """The share of each of a frame's (H, W) cells that a word's flat `polygons` cover."""
    height, width = (side * _OVERSAMPLING for side in size)
    scaled = [
        # The rasteriser walks every edge, and a frame can be tiny beside its word.
        (to_frame(polygon.reshape(-1, 2), frame).clip(-50, 50) * (width, height)).ravel()
        for polygon in polygons
    ]
    covered = polygons_to_bitmask(scaled, height, width)
    cells = covered.reshape(size[0], _OVERSAMPLING, size[1], _OVERSAMPLING)
    return cells.mean(axis=(1, 3), dtype=np.float32)

"""Text heights as dense maps hold them: in octaves from a usual one."""

from typing import Any, NamedTuple

import numpy as np


class LogHeights(NamedTuple):
    usual: float  # pixels
    limits: tuple[int, int]  # in octaves: an untrained network may say anything

    def encode(self, pixels: Any) -> Any:
        return np.log2(np.maximum(pixels, 1) / self.usual)

    def decode(self, octaves: Any) -> Any:
        return self.usual * 2 ** np.clip(octaves, *self.limits)

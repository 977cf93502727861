"""The cascade behind the runtime, whether ONNX Runtime or PyTorch runs its stages."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..decoding.cascade import CascadeDecoder, Stages
from ..decoding.cascade.maps import STRIDE
from ..decoding.instance import Look
from . import sizing
from .drawing import draw_blocks_and_lines
from .search import first_scale, padded_tile, resize, tiles_of
from .settings import Settings


@dataclass(frozen=True)
class CascadeBackend:
    settings: Settings
    decoder: CascadeDecoder
    stages: Stages
    is_export: bool

    def __call__(self, image: np.ndarray, threshold: float) -> Look:
        return Look(self.decoder(image, self.stages, threshold))

    def draw_maps(self, picture: np.ndarray, size: int | None) -> np.ndarray:
        """The picture at the scale that is searched first, with its block map and centre lines."""
        height, width = picture.shape[:2]
        scale = first_scale(self.settings, width, height, size)
        image = resize(picture, *sizing.scaled_size(width, height, scale))
        blocks, lines = np.zeros(image.shape[:2], np.uint8), []
        for tile in tiles_of(image, self.settings):
            part = padded_tile(image, tile, self.settings)
            cells, own = self.decoder.block_map_and_lines(part, self.stages)
            shades = cv2.resize(cv2.convertScaleAbs(cells, alpha=255), None, fx=STRIDE, fy=STRIDE)
            seen = blocks[tile.top : tile.bottom, tile.left : tile.right]
            np.maximum(seen, shades[: seen.shape[0], : seen.shape[1]], out=seen)
            lines += [line.polygon + tile[:2] for line in own]
        return draw_blocks_and_lines(image, blocks, lines)

"""What a model's first networks see in a whole picture, drawn."""

import cv2
import numpy as np

from ..families.backend import Backend
from ..pictures.drawing import draw_blocks_and_lines
from .pyramid import first_scale, padded_tiles, resize
from .sizing import scaled_size


def draw_maps(backend: Backend, picture: np.ndarray, size: int | None) -> np.ndarray:
    """The picture at the scale that is searched first, under its family's maps."""
    (height, width), settings = picture.shape[:2], backend.settings
    image = resize(picture, *scaled_size(width, height, first_scale(backend, width, height, size)))
    blocks, lines = np.zeros(image.shape[:2], np.uint8), []
    for tile, part in padded_tiles(image, settings):
        cells, polygons = backend.family.maps(part, backend.run)
        shades = cv2.resize(cv2.convertScaleAbs(cells, alpha=255), part.shape[1::-1])
        seen = blocks[tile.top : tile.bottom, tile.left : tile.right]
        np.maximum(seen, shades[: seen.shape[0], : seen.shape[1]], out=seen)
        lines += [polygon + tile[:2] for polygon in polygons]
    return draw_blocks_and_lines(image, blocks, lines)

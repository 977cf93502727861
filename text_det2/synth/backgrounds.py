"""What text is drawn on: photographs without their own text, or made-up surfaces."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..pictures.images import read_image
from .chance import Rng, any_colour, log_uniform, pick


class Photograph(NamedTuple):
    path: Path
    text_boxes: np.ndarray = np.zeros((0, 4))  # left, top, right, bottom of any text in it


def clouds(rng: Rng, width: int, height: int, cells: int) -> np.ndarray:
    """(H, W) smooth noise from about 0 to 1."""
    coarse = rng.random((cells, cells), dtype=np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def _surface(rng: Rng, width: int, height: int) -> np.ndarray:
    blend = clouds(rng, width, height, int(rng.integers(2, 6))) * rng.random()
    blend += clouds(rng, width, height, int(rng.integers(20, 200))) * rng.uniform(0, 0.2)
    palette = np.linspace(any_colour(rng), any_colour(rng), 256).astype(np.uint8)
    return cv2.applyColorMap((blend * 255).clip(0, 255).astype(np.uint8), palette[:, None])


def _without_text(photograph: Photograph) -> np.ndarray:
    """The picture with each word painted over, as on a blank sign."""
    image = read_image(photograph.path).copy()
    boxes = photograph.text_boxes
    spare = 2 + 0.15 * (boxes[:, 2:] - boxes[:, :2]).min(axis=1, keepdims=True)
    for left, top, right, bottom in (boxes + spare * (-1, -1, 1, 1)).clip(0).astype(int):
        if (part := image[top:bottom, left:right]).size:
            part[:] = np.median(np.r_[part[0], part[-1]], axis=0)
    return image


def background(rng: Rng, width: int, height: int, photographs: Sequence[Photograph]) -> np.ndarray:
    """(H, W, 3) RGB bytes without text."""
    if not photographs or rng.random() < 0.15:
        return _surface(rng, width, height)
    image = _without_text(pick(rng, photographs))
    fit = min(image.shape[1] / width, image.shape[0] / height) * log_uniform(rng, 0.55, 1.0)
    across, down = max(1, int(width * fit)), max(1, int(height * fit))
    left, top = rng.integers(image.shape[1] - across + 1), rng.integers(image.shape[0] - down + 1)
    part = image[top : top + down, left : left + across]
    return cv2.resize(
        part, (width, height), interpolation=cv2.INTER_AREA if fit > 2 else cv2.INTER_LINEAR
    )

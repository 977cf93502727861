"""Results drawn on a picture."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..geometry.windows import FRACTION_BITS, fixed_point


def draw_outlines(image: np.ndarray, polygons: Sequence[np.ndarray]) -> np.ndarray:
    """A copy of an RGB picture with green outlines, edged in black to show on any colour."""
    drawing = image.copy()
    paths = [fixed_point(points) for points in polygons]
    width = max(1, round(max(image.shape[:2]) / 900))
    for colour, thickness in [((0, 0, 0), width + 1), ((0, 255, 80), width)]:
        cv2.polylines(drawing, paths, True, colour, thickness, cv2.LINE_AA, FRACTION_BITS)
    return drawing


def draw_blocks_and_lines(
    image: np.ndarray, blocks: np.ndarray, lines: Sequence[np.ndarray]
) -> np.ndarray:
    """A copy of an RGB picture, blue as far as the (H, W) bytes of `blocks` say, with red lines."""
    tint = blocks * np.float32(0.5 / 255)
    drawing = cv2.blendLinear(np.full_like(image, (0, 110, 255)), image, tint, 1 - tint)
    for points in lines:
        cv2.fillPoly(drawing, [fixed_point(points)], (255, 40, 0), cv2.LINE_AA, FRACTION_BITS)
    return drawing

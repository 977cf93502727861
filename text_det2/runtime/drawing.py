"""Outlines drawn on a picture."""

from collections.abc import Sequence

import cv2
import numpy as np

_FRACTION_BITS = 3


def draw_outlines(image: np.ndarray, polygons: Sequence[np.ndarray]) -> np.ndarray:
    """A copy of an RGB picture with green outlines, edged in black to show on any colour."""
    drawing = image.copy()
    paths = [((points - 0.5) * 2**_FRACTION_BITS).round().astype(np.int32) for points in polygons]
    width = max(1, round(max(image.shape[:2]) / 900))
    for colour, thickness in [((0, 0, 0), width + 1), ((0, 255, 80), width)]:
        cv2.polylines(drawing, paths, True, colour, thickness, cv2.LINE_AA, _FRACTION_BITS)
    return drawing

"""Drawing the targets of dense maps, to a fraction of a pixel."""

from typing import Any

import cv2
import numpy as np

from ..geometry.centre_lines import CentreLine, path_length, resample
from ..geometry.windows import FRACTION_BITS, fixed_point

SMALL_TEXT = 24.0  # pixels: larger text has more cells, so each of them weighs less


def stroke(canvas: np.ndarray, points: np.ndarray, value: Any, width: float) -> None:
    # OpenCV's strokes come out a pixel wider than it is told.
    thickness = max(1, round(width - 1))
    cv2.polylines(canvas, [fixed_point(points)], False, value, thickness, shift=FRACTION_BITS)


def fill(canvas: np.ndarray, polygon: np.ndarray, value: Any, spread: float | None = None) -> None:
    """A (K, 2) polygon, grown by any `spread`."""
    cv2.fillPoly(canvas, [fixed_point(polygon)], value, shift=FRACTION_BITS)
    if spread is not None:
        stroke(canvas, np.r_[polygon, polygon[:1]], value, 2 * spread)


def spine(line: CentreLine, width: float, end_gap: float) -> np.ndarray:
    """The path for a stroke whose round ends stop short of the line's. Both are in thicknesses."""
    trim = min((end_gap + width / 2) * line.thickness / path_length(line.points), 0.49)
    return resample(line.points, len(line.points), (trim, 1 - trim))


def cell_shares(mask: np.ndarray, stride: int) -> np.ndarray:
    """The share of each cell that is 255 in (H, W) bytes."""
    cells = cv2.resize(mask, None, fx=1 / stride, fy=1 / stride, interpolation=cv2.INTER_AREA)
    return cells / np.float32(255)

"""Straightened pictures of words and lines, for a recogniser."""

import cv2
import numpy as np
import shapely

from .centre_lines import CentreLine, bent_centre_line, path_length, resample
from .polygons import bounding_box
from .quads import axes

_LONGEST_SIDE = 16_000  # OpenCV's remap refuses a source or a result of 32,767 pixels a side


def straighten(
    image: np.ndarray, polygon: np.ndarray, quad: np.ndarray, margin: float
) -> np.ndarray:
    """The text, level and at its own size, with `margin` times its height added on each side."""
    line = bent_centre_line(polygon, quad)
    if line is None:
        return _sample(image, _quad_grid(quad, margin))
    # The line's own thickness is a mean, which would cut its tallest letters.
    reach = shapely.distance(shapely.LineString(line.points), shapely.points(polygon))
    thickness = max(line.thickness, 2 * float(np.quantile(reach, 0.8)))
    return _sample(image, _line_grid(CentreLine(line.points, thickness), margin))


def _sample(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The picture at (H, W, 2) points. OpenCV gets only the part it needs, in pieces if long."""
    last = np.array(image.shape[1::-1]) - 1
    low, high = bounding_box(points.reshape(-1, 2)).reshape(2, 2).clip(0, last).astype(int)
    low = np.maximum(low - 2, 0)
    part = image[low[1] : high[1] + 3, low[0] : high[0] + 3]
    if max(*points.shape, *part.shape) > _LONGEST_SIDE:
        axis = int(points.shape[1] > points.shape[0])
        halves = np.array_split(points, 2, axis)
        return np.concatenate([_sample(image, half) for half in halves], axis)
    x, y = np.moveaxis((points - low - 0.5).astype(np.float32), 2, 0)
    return cv2.remap(part, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _steps(length: float, spare: float) -> np.ndarray:
    """Pixel centres from -spare to length + spare."""
    count = max(1, round(length + 2 * spare))
    return (np.arange(count) + 0.5) * (length + 2 * spare) / count - spare


def _quad_grid(quad: np.ndarray, margin: float) -> np.ndarray:
    """(H, W, 2) points that cover the quad, bilinearly: unlike a perspective, safe beyond it."""
    width, height = (max(float(np.linalg.norm(axis)), 1.0) for axis in axes(quad))
    spare = margin * min(width, height)
    u, v = _steps(width, spare)[:, None] / width, _steps(height, spare)[:, None, None] / height
    top, bottom = quad[0] + u * (quad[1] - quad[0]), quad[3] + u * (quad[2] - quad[3])
    return top + v * (bottom - top)


def _line_grid(line: CentreLine, margin: float) -> np.ndarray:
    length, spare = path_length(line.points), margin * line.thickness
    along = _steps(length, spare)
    even = resample(line.points, 4 * len(line.points))
    knots = np.linspace(0, length, len(even))
    centres, tangents = (
        np.column_stack([np.interp(along, knots, column) for column in values.T])
        for values in (even, cv2.blur(np.gradient(even, axis=0), (1, 5)))
    )
    tangents /= np.linalg.norm(tangents, axis=1, keepdims=True) + 1e-9
    centres += tangents * (along - along.clip(0, length))[:, None]
    across = _steps(line.thickness, spare) - line.thickness / 2
    return centres + across[:, None, None] * (tangents[:, ::-1] * (-1, 1))

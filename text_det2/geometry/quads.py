"""Quadrilaterals, as (..., 4, 2) arrays."""

from collections.abc import Sequence

import cv2
import numpy as np

from .arrays import Array, namespace
from .polygons import clockwise

# Below this ratio of sides a quad's shape says little about which way its text runs.
_ELONGATED = 1.5
_READING = np.array([1, 0.08])  # within 4° of vertical, text runs down


def box_corners(boxes: np.ndarray) -> np.ndarray:
    """Clockwise quads, from the top left, of (..., 4) upright boxes."""
    return boxes[..., [[0, 1], [2, 1], [2, 3], [0, 3]]]


def is_convex(quads: Array) -> Array:
    """Whether each quad turns clockwise at all four corners."""
    xp = namespace(quads)
    edges = xp.roll(quads, -1, -2) - quads
    following = xp.roll(edges, -1, -2)
    return (edges[..., 0] * following[..., 1] > edges[..., 1] * following[..., 0]).all(axis=-1)


def enclosing_rectangle(points: np.ndarray) -> np.ndarray:
    """The clockwise rectangle of least area around (K, 2) points."""
    return cv2.boxPoints(cv2.minAreaRect(points.astype(np.float32))).astype(np.float64)


def quad_of(polygon: np.ndarray) -> np.ndarray:
    """A word's clockwise quad: the polygon if it is a convex quad, else its least rectangle."""
    if len(polygon) == 4 and is_convex(quad := clockwise(polygon)):
        return quad
    return enclosing_rectangle(polygon)


def quads_of(polygons: Sequence[np.ndarray]) -> np.ndarray:
    """`quad_of` each polygon, as (N, 4, 2)."""
    quads = [points if len(points) == 4 else enclosing_rectangle(points) for points in polygons]
    return make_convex(clockwise(np.reshape(quads, (-1, 4, 2))))


def make_convex(quads: np.ndarray) -> np.ndarray:
    """(N, 4, 2) quads with each crossed, dented or anticlockwise one replaced by `quad_of` it."""
    quads = quads.astype(np.float64)
    for index in np.flatnonzero(~is_convex(quads)):
        quads[index] = quad_of(quads[index])
    return quads


def axes(quads: Array) -> tuple[Array, Array]:
    """The (..., 2) mean of the first and third sides, and that of the other two."""
    a, b, c, d = (quads[..., corner, :] for corner in range(4))
    return (b - a + c - d) / 2, (d - a + c - b) / 2


def start_at_top_left(quads: np.ndarray) -> np.ndarray:
    """Clockwise (N, 4, 2) quads, each started where its text would, if it runs along the quad.

    Text is taken to run rightwards or, where it is nearly vertical, downwards.
    """
    along, across = axes(quads)
    length, height = np.linalg.norm([along, across], axis=2)[..., None]
    wanted = np.where(length > height, along, across)
    wanted = wanted * np.where(wanted @ _READING < 0, -1, 1)[:, None]
    is_elongated = np.maximum(length, height) > _ELONGATED * np.minimum(length, height)
    return started_along(quads, np.where(is_elongated, wanted, (1, 0)))


def started_along(quads: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Clockwise (N, 4, 2) quads, each started at the side that best follows its direction."""
    along, across = axes(quads)
    sides = np.stack([along, across, -along, -across], axis=1)  # (N, 4, 2), one for each start
    cosines = (sides * directions[:, None]).sum(axis=2) / (np.linalg.norm(sides, axis=2) + 1e-9)
    order = (cosines.argmax(axis=1)[:, None] + np.arange(4)) % 4
    return np.take_along_axis(quads, order[..., None], axis=1)


def side_lengths(quads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The long and the short dimension of (..., 4, 2) quads."""
    first, second = (np.linalg.norm(axis, axis=-1) for axis in axes(quads))
    return np.maximum(first, second), np.minimum(first, second)

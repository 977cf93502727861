"""Frames: (..., 2, 3) affine maps from the unit square to a rectangle in the picture."""

import math

import cv2
import numpy as np

from .arrays import Array, namespace
from .quads import axes


def box_frames(boxes: Array) -> Array:
    """The frames of (N, 4) upright boxes."""
    left, top, right, bottom = (boxes[:, side] for side in range(4))
    entries = [right - left, 0.0 * left, left, 0.0 * left, bottom - top, top]
    return namespace(boxes).stack(entries, axis=1).reshape(-1, 2, 3)


def quad_frames(quads: Array, margin: float) -> Array:
    """Frames around (N, 4, 2) quads, with their first axis along the long side, pointing right.

    Each side moves outwards by `margin` times the short side.
    """
    xp, (first, second) = namespace(quads), axes(quads)
    x, y = xp.where(xp.hypot(*first.T) >= xp.hypot(*second.T), first.T, second.T)
    angle = (xp.arctan2(y, x) + math.pi / 2) % math.pi - math.pi / 2
    cos, sin = xp.cos(angle), xp.sin(angle)
    turn = xp.stack([cos, -sin, sin, cos], axis=1).reshape(-1, 2, 2)
    turned = quads @ turn
    low, high = xp.amin(turned, 1), xp.amax(turned, 1)
    spare = margin * xp.amin(high - low, 1)[:, None] + 1e-3  # never a singular frame
    return turn @ box_frames(xp.concatenate([low - spare, high + spare], axis=1))


def enclosing_frame(points: np.ndarray) -> np.ndarray:
    """The frame of least area around (K, 2) points, its long axis first and pointing right."""
    (x, y), (long, short), degrees = cv2.minAreaRect(points.astype(np.float32))
    if long < short:
        long, short, degrees = short, long, degrees + 90
    angle = math.radians((degrees + 90) % 180 - 90)
    cos, sin = math.cos(angle), math.sin(angle)
    long, short = long + 1e-3, short + 1e-3  # never a singular frame
    linear = np.array([[long * cos, -short * sin], [long * sin, short * cos]])
    return np.column_stack([linear, (x, y) - linear.sum(axis=1) / 2])


def from_frame(points: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """(K, 2) points of the unit square, in the picture."""
    return points @ frame[:, :2].T + frame[:, 2]


def to_frame(points: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """(K, 2) points of the picture, in the unit square."""
    return (points - frame[:, 2]) @ np.linalg.inv(frame[:, :2]).T


def frame_sides(frames: np.ndarray) -> np.ndarray:
    """The (..., 2) lengths of the frames' axes."""
    return np.hypot(frames[..., 0, :2], frames[..., 1, :2])


def with_sides(frames: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Frames with the same middles and directions, and axes of these (..., 2) lengths."""
    linear = frames[..., :2] * (sides / frame_sides(frames))[..., None, :]
    origins = frames[..., 2:] + (frames[..., :2] - linear).sum(axis=-1, keepdims=True) / 2
    return np.concatenate([linear, origins], axis=-1)

"""The ways label files describe an outline, each as (K, 2) points, and back to plain numbers."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from ..geometry.centre_lines import path_length
from ..geometry.polygons import joined_pieces
from .faults import excerpt

MAX_MASK_PIXELS = 400_000_000
MAX_POINTS = 100_000  # of one outline; that of a mask has a few thousand
# Repairing an outline costs a step for each crossing, and points in no order have very many.
FEW_POINTS = 500
_MOST_WINDING = 30  # an outline's length, in perimeters of its box


def points(numbers: Any) -> np.ndarray:
    """From a flat list of x, y, or a list of pairs."""
    try:
        array = np.array(numbers, float)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim == 1 and array.size % 2:
        raise ValueError(f"an outline has {array.size} coordinates, which is an odd number")
    if not array.size or not (array.ndim == 1 or array.shape[1:] == (2,)):
        raise ValueError(f"expected x, y points, not {excerpt(numbers)}")
    return array.reshape(-1, 2)


def quad(numbers: Any) -> np.ndarray:
    """As `points`, for exactly four."""
    corners = points(numbers)
    if len(corners) != 4 or not np.isfinite(corners).all():
        raise ValueError(f"a quad is four points, not {excerpt(numbers)}")
    return corners


def points_from_axes(xs: Sequence | np.ndarray, ys: Sequence | np.ndarray) -> np.ndarray:
    """From all the x and all the y."""
    if len(xs) != len(ys):
        raise ValueError(f"an outline has {len(xs)} x but {len(ys)} y")
    return points(list(zip(xs, ys, strict=True)))


def box(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    """The corners of an upright box, clockwise from the top left."""
    if right < left or bottom < top:
        raise ValueError(
            f"the box from ({left:g}, {top:g}) to ({right:g}, {bottom:g}) ends before it starts"
        )
    return np.array((left, top, right, top, right, bottom, left, bottom), float).reshape(4, 2)


def sized_box(numbers: Sequence) -> np.ndarray:
    """From left, top, width and height."""
    if len(numbers) != 4:
        raise ValueError(f"expected x, y, width and height, not {excerpt(numbers)}")
    left, top, width, height = map(float, numbers)
    return box(left, top, left + width, top + height)


def turned(corners: np.ndarray, radians: float, pivot: np.ndarray | None = None) -> np.ndarray:
    """Corners turned clockwise on screen, about their centre unless a pivot is given."""
    if not radians:
        return corners
    pivot = corners.mean(axis=0) if pivot is None else pivot
    cos, sin = math.cos(radians), math.sin(radians)
    return (corners - pivot) @ np.array([[cos, sin], [-sin, cos]]) + pivot


def fault_of_long(polygon: np.ndarray) -> str | None:
    """What is wrong with an outline of more than FEW_POINTS, if anything."""
    if len(polygon) > MAX_POINTS:
        return f"an outline of {len(polygon):,} points is past the limit of {MAX_POINTS:,}"
    if path_length(polygon) > _MOST_WINDING * 2 * np.ptp(polygon, axis=0).sum():
        return f"these {len(polygon):,} points go back and forth; give them in an outline's order"
    return None


def joined(pieces: list[np.ndarray]) -> np.ndarray:
    """`joined_pieces`, for pieces that have not been checked."""
    if len(pieces) == 1:
        return pieces[0]
    if not np.isfinite(every_point := np.concatenate(pieces)).all():
        return every_point
    for piece in pieces:
        if len(piece) > FEW_POINTS and (cause := fault_of_long(piece)):
            raise ValueError(cause)
    return joined_pieces(pieces)


def mask_from_runs(runs: list[int], rows: int, columns: int) -> np.ndarray:
    """From the lengths of its stretches, row by row, that are off and on in turn."""
    if rows * columns > MAX_MASK_PIXELS:
        raise ValueError(f"a mask of {rows * columns:,} pixels is past the limit")
    if sum(runs) != rows * columns or min(runs, default=0) < 0:
        raise ValueError(f"the mask's runs do not fill its {rows * columns:,} pixels")
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(rows, columns)


def mask_outline(mask: np.ndarray) -> np.ndarray:
    """The outline of a mask, along the outer edges of its pixels."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    if not rows.size:
        raise ValueError("the mask is empty")
    crop = mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].astype(np.uint8)
    # OpenCV traces pixel centres. At twice the size, those round to the true pixels' corners.
    doubled = crop.repeat(2, axis=0).repeat(2, axis=1)
    contours, _ = cv2.findContours(doubled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    pieces = [(contour[:, 0] + 1) // 2 + np.array([columns[0], rows[0]]) for contour in contours]
    distinct = [piece[np.r_[True, np.diff(piece, axis=0).any(axis=1)]] for piece in pieces]
    return joined([piece.astype(float) for piece in distinct])


def flat(polygon: np.ndarray) -> list:
    """`plain` x, y, x, y. Other tools need three points, so the last is repeated up to that."""
    return plain(np.concatenate([polygon, *[polygon[-1:]] * (3 - len(polygon))]).ravel())


def plain(array: np.ndarray) -> list:
    """Coordinates for a file: whole numbers if they all are, else to a thousandth of a pixel."""
    rounded = np.round(np.asarray(array, float), 3)
    whole = rounded.astype(int)
    return (whole if (whole == rounded).all() else rounded).tolist()

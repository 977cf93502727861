"""The line that runs through the middle of a word, straight or curved."""

from typing import NamedTuple

import numpy as np

from .polygons import signed_area
from .quads import axes

_OUTLINE_POINTS = 48
_LINE_POINTS = 17
# A word that fills this much of its quad is straight, and one shorter than this cannot bend.
_STRAIGHT_FILL = 0.72
_SHORTEST_BENT = 2.5


class CentreLine(NamedTuple):
    points: np.ndarray  # (K, 2), from end to end
    thickness: float


def resample(points: np.ndarray, count: int, span: tuple[float, float] = (0, 1)) -> np.ndarray:
    """`count` evenly spaced points along a (K, 2) path, from and to these shares of its length."""
    travelled = np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])
    wanted = np.linspace(*span, count) * travelled[-1]
    return np.column_stack([np.interp(wanted, travelled, values) for values in points.T])


def path_length(points: np.ndarray) -> float:
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def _side_pairs() -> tuple[np.ndarray, np.ndarray]:
    """For each way to cut an outline in two, the indices that face each other on the two sides."""
    count = _OUTLINE_POINTS
    first, span = np.mgrid[:count, count // 3 : count // 2 + 1].reshape(2, -1, 1)
    share = np.linspace(0, 1, _LINE_POINTS)
    forwards, backwards = first + share * span, first - share * (count - span)
    return forwards.round().astype(int) % count, backwards.round().astype(int) % count


_FORWARDS, _BACKWARDS = _side_pairs()


def _bent_line(polygon: np.ndarray) -> np.ndarray:
    """Cut the outline where its two halves stay closest together, and go midway between them."""
    ring = resample(np.vstack([polygon, polygon[:1]]), _OUTLINE_POINTS + 1)[:-1]
    distances = np.linalg.norm(ring[:, None] - ring, axis=2)
    best = np.square(distances[_FORWARDS, _BACKWARDS]).sum(axis=1).argmin()
    middle = resample((ring[_FORWARDS[best]] + ring[_BACKWARDS[best]]) / 2, _LINE_POINTS)
    # The cut may miss the middle of an end, so the ends are continued from the points within.
    basis = np.vander(np.linspace(-1, 1, _LINE_POINTS), 5)
    weights = np.r_[0.1, 0.5, np.ones(_LINE_POINTS - 4), 0.5, 0.1][:, None]
    return basis @ np.linalg.lstsq(basis * weights, middle * weights, rcond=None)[0]


def bent_centre_line(
    polygon: np.ndarray, quad: np.ndarray, straight_fill: float = _STRAIGHT_FILL
) -> CentreLine | None:
    """A curved word's centre line, in the direction of its quad. None if the word is straight."""
    if len(polygon) <= 4:
        return None
    area = float(abs(signed_area(polygon)))
    if area >= straight_fill * abs(signed_area(quad)):
        return None
    points = _bent_line(polygon)
    length = path_length(points)
    if length**2 < _SHORTEST_BENT * area:
        return None
    is_backwards = (points[-1] - points[0]) @ axes(quad)[0] < 0
    return CentreLine(points[::-1] if is_backwards else points, area / length)

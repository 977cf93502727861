"""The area that shapes share, for detection, training and scoring alike."""

import numpy as np
import shapely

from .polygons import bounding_box, signed_area

_PAIRS_AT_ONCE = 500  # keeps the arrays in the processor's cache


def shared_areas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The area that each valid Shapely shape of `first` shares with the same one of `second`."""
    # Quads, the usual case, take Shapely ten times as long. Five points leave no room for a hole.
    is_quads = (shapely.get_num_coordinates([first, second]) == 5).all(axis=0)
    quads = (shapely.get_coordinates(side[is_quads]).reshape(-1, 5, 2) for side in (first, second))
    areas = np.zeros(len(first))
    areas[is_quads] = _quad_areas(*(closed[:, :4] for closed in quads))
    areas[~is_quads] = shapely.area(shapely.intersection(first[~is_quads], second[~is_quads]))
    return areas


def overlaps(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs of shapes that meet: indices into `first`, into `second`, and the shared areas."""
    rows, columns = shapely.STRtree(second).query(first, predicate="intersects")
    return rows, columns, shared_areas(first[rows], second[columns])


def quad_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """IoU of each uncrossed quad of (N, 4, 2) `first` with the same row of `second`."""
    shared = _quad_areas(first, second)
    union = np.abs(signed_area(first)) + np.abs(signed_area(second)) - shared
    return shared / np.maximum(union, 1e-9)


def best_overlaps(quads: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each uncrossed quad, its highest IoU with any of `others`, and the index of that one."""
    boxes, other_boxes = bounding_box(quads)[:, None], bounding_box(others)
    meet = (boxes[..., :2] < other_boxes[:, 2:]) & (other_boxes[:, :2] < boxes[..., 2:])
    rows, columns = np.nonzero(meet.all(axis=2))
    ious = np.zeros((len(quads), max(len(others), 1)))
    ious[rows, columns] = quad_iou(quads[rows], others[columns])
    return ious.max(axis=1), ious.argmax(axis=1)


def _quad_areas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The areas that (P, 4, 2) quads share, row by row, in either winding.

    That is half the sum of the areas between each edge of one and each edge of the other, over the
    x that both span, signed by whether they run the same way. Nothing is decided at a crossing, so
    edges that nearly coincide are safe: there OpenCV's intersectConvexConvex can be wrong by 100%.
    """
    areas = np.zeros(len(first))
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        rows = slice(start, start + _PAIRS_AT_ONCE)
        corners = np.array([first[rows].T, second[rows].T], float, order="C")
        x, y = (corners - corners[1, :, :1]).swapaxes(0, 1)  # each (2 quads, 4 corners, P)
        next_x, next_y = x[:, [1, 2, 3, 0]], y[:, [1, 2, 3, 0]]
        slope = (next_y - y) / np.where(next_x == x, 1, next_x - x)
        one, other = np.s_[0, :, None], np.s_[1, None]  # every edge against every edge: (4, 4, P)
        lefts, rights = np.minimum(x, next_x), np.maximum(x, next_x)
        left, right = np.maximum(lefts[one], lefts[other]), np.minimum(rights[one], rights[other])
        before, after = (
            y[one] + slope[one] * (at - x[one]) - y[other] - slope[other] * (at - x[other])
            for at in (left, right)
        )
        gaps = abs(before) + abs(after) + 1e-300
        mean_gap = gaps / 2 + np.minimum(before * after, 0) / gaps  # less where the edges cross
        way = np.sign(next_x - x)
        between = way[one] * way[other] * np.maximum(right - left, 0) * mean_gap
        # Without the rounding noise, quads that only touch share 0, and an IoU of a half is exact.
        grain = 4.0 ** (np.frexp(np.hypot(x, y).max(axis=(0, 1)))[1] - 21)
        areas[rows] = np.rint(abs(between.sum(axis=(0, 1))) / 2 / grain) * grain
    return areas

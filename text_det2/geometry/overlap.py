"""The area that shapes share, for detection, training and scoring alike."""

import numpy as np
import shapely

from .arrays import Array, namespace
from .polygons import signed_area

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


def quad_iou(first: Array, second: Array) -> Array:
    """IoU of each uncrossed quad of (N, 4, 2) `first` with the same row of `second`."""
    shared = _quad_areas(first, second)
    return shared / (abs(signed_area(first)) + abs(signed_area(second)) - shared).clip(min=1e-9)


def _quad_areas(first: Array, second: Array) -> Array:
    """The areas that (P, 4, 2) quads share, row by row, in either winding.

    That is half the sum of the areas between each edge of one and each edge of the other, over the
    x that both span, signed by whether they run the same way. Nothing is decided at a crossing, so
    edges that nearly coincide are safe: there OpenCV's intersectConvexConvex can be wrong by 100%.
    """
    xp = namespace(first)
    if xp is np and len(first) > _PAIRS_AT_ONCE:
        parts = (np.array_split(side, len(side) // _PAIRS_AT_ONCE + 1) for side in (first, second))
        return np.concatenate([*map(_quad_areas, *parts)])
    corners = xp.asarray(xp.stack([first, second]), dtype=xp.float64).swapaxes(1, 3)
    corners = corners.ravel().reshape(corners.shape)  # a copy in which the pairs lie side by side
    x, y = (corners - corners[1, :, :1]).swapaxes(0, 1)  # each (2 quads, 4 corners, P)
    next_x, next_y = (xp.concatenate([z[:, 1:], z[:, :1]], axis=1) for z in (x, y))
    slope = (next_y - y) / xp.where(next_x == x, 1, next_x - x)
    one, other = np.s_[0, :, None], np.s_[1, None]  # every edge against every edge: (4, 4, P)
    lefts, rights = xp.minimum(x, next_x), xp.maximum(x, next_x)
    left, right = xp.maximum(lefts[one], lefts[other]), xp.minimum(rights[one], rights[other])
    before, after = (
        y[one] + slope[one] * (at - x[one]) - y[other] - slope[other] * (at - x[other])
        for at in (left, right)
    )
    gaps = abs(before) + abs(after) + 1e-300
    mean_gap = gaps / 2 + (before * after).clip(max=0) / gaps  # less where the edges cross
    way = xp.sign(next_x - x)
    between = way[one] * way[other] * (right - left).clip(min=0) * mean_gap
    # Without the rounding noise, quads that only touch share 0, and an IoU of a half is exact.
    grain = 4.0 ** (xp.frexp(xp.amax(xp.hypot(x, y), (0, 1)))[1] - 21)
    return xp.round(abs(between.sum(axis=(0, 1))) / 2 / grain) * grain

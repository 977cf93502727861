"""The area that two shapes share, with a short cut for the usual case of convex quads."""

import numpy as np
import shapely

from ..geometry.polygons import clockwise, signed_area
from ..geometry.quads import is_convex

_PAIRS_AT_ONCE = 1000


def shared_areas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each pair of valid Shapely shapes."""
    areas = np.zeros(len(first))
    four_points = np.flatnonzero(_is_quad(first) & _is_quad(second))
    quads = [
        clockwise(shapely.get_coordinates(shapes[four_points]).reshape(-1, 5, 2)[:, :4])
        for shapes in (first, second)
    ]
    convex = np.flatnonzero(is_convex(quads[1]))
    for start in range(0, len(convex), _PAIRS_AT_ONCE):
        chosen = convex[start : start + _PAIRS_AT_ONCE]
        areas[four_points[chosen]] = _clipped_areas(quads[0][chosen], quads[1][chosen])
    rest = np.delete(np.arange(len(first)), four_points[convex])
    areas[rest] = shapely.area(shapely.intersection(first[rest], second[rest]))
    return areas


def _is_quad(shapes: np.ndarray) -> np.ndarray:
    return shapely.get_num_coordinates(shapes) == 5  # too few for a hole or a second piece


def _clipped_areas(quads: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """The area of clockwise (P, 4, 2) quads inside convex ones, in a tenth of Shapely's time."""
    points, corners = ((array - windows[:, :1]) @ np.array([1, 1j]) for array in (quads, windows))
    extent = np.abs(np.hstack([points, corners])).max(axis=1)
    for side in range(4):
        start = corners[:, side, None]
        along = corners[:, (side + 1) % 4, None] - start
        depth = ((points - start) / along).imag  # negative outside this side
        next_points, next_depth = np.roll(points, -1, axis=1), np.roll(depth, -1, axis=1)
        crosses = depth * next_depth < 0
        crossing = points + (next_points - points) * depth / np.where(
            crosses, depth - next_depth, 1
        )
        # A point outside moves onto the side, where it adds no area, so all rows stay one length.
        kept = points - 1j * along * np.minimum(depth, 0)
        points = np.stack([kept, np.where(crosses, crossing, kept)], axis=2).reshape(len(kept), -1)
    areas = signed_area(np.stack([points.real, points.imag], axis=2))
    # Without the rounding noise, quads that only touch share 0, and an IoU of a half is exact.
    grain = 2 ** (2 * np.ceil(np.log2(extent)) - 42)
    return np.rint(areas / grain) * grain

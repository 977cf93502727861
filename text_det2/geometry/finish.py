"""The last step of every detection, which makes words keep the promises of the output."""

from collections.abc import Sequence

import numpy as np
import shapely

from .instance import TextInstance
from .polygons import clockwise, outlines, signed_area, to_shapes
from .quads import is_convex, start_at_top_left

_DECIMALS = 1  # what is written to a file is then exactly what Python callers get


def finish(
    words: Sequence[TextInstance], width: int, height: int, is_directed: bool = False
) -> list[TextInstance]:
    """The words rounded, valid, clockwise and inside the picture. Those wholly outside go.

    Their quads start at the top left, which they are taken to do already if `is_directed`.
    """
    if not words:
        return []
    size = np.array([width, height], dtype=np.float64)
    exact = np.stack([word.quad for word in words])
    quads = _rounded(exact.clip(0, size))
    # Moving a corner inside can fold a slanted quad, which then stays as it was predicted.
    quads = np.where(is_convex(quads)[:, None, None], quads, _rounded(exact))
    quads = clockwise(quads) if is_directed else start_at_top_left(clockwise(quads))

    shapes = to_shapes([word.polygon for word in words])
    bounds = shapely.bounds(shapes)
    leaving = (bounds[:, :2] < 0).any(axis=1) | (bounds[:, 2:] > size).any(axis=1)
    shapes[leaving] = shapely.intersection(shapes[leaving], shapely.box(0, 0, width, height))
    # Rounding rarely folds an outline, and the rounding that cannot is slow.
    rounded = shapely.transform(shapes, _rounded)
    folded = ~shapely.is_valid(rounded)
    rounded[folded] = shapely.transform(
        shapely.set_precision(shapes[folded], 10.0**-_DECIMALS), _rounded
    )
    return [
        TextInstance(polygon, quad, word.score)
        for word, polygon, quad, area in zip(
            words, outlines(rounded), quads, signed_area(quads), strict=True
        )
        if area > 0 and polygon is not None
    ]


def _rounded(points: np.ndarray) -> np.ndarray:
    return points.round(_DECIMALS) + 0.0  # -0.0 becomes 0.0

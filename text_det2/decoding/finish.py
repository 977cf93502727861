"""The last step of every detection, which makes words keep the promises of the output."""

from collections.abc import Sequence

import numpy as np
import shapely

from ..geometry.polygons import clockwise, outline, signed_area, to_shapes
from ..geometry.quads import is_convex, start_at_top_left
from .instance import TextInstance

_DECIMALS = 1  # what is written to a file is then exactly what Python callers get


def finish(words: Sequence[TextInstance], width: int, height: int) -> list[TextInstance]:
    """The words rounded, valid, clockwise and inside the picture. Those wholly outside go."""
    if not words:
        return []
    size = np.array([width, height], dtype=np.float64)
    exact = np.stack([word.quad for word in words])
    quads = exact.clip(0, size).round(_DECIMALS)
    # Moving a corner inside can fold a slanted quad, which then stays as it was predicted.
    quads = np.where(is_convex(quads)[:, None, None], quads, exact.round(_DECIMALS))
    quads = start_at_top_left(clockwise(quads))

    shapes = to_shapes([word.polygon for word in words])
    bounds = shapely.bounds(shapes)
    leaving = (bounds[:, :2] < 0).any(axis=1) | (bounds[:, 2:] > size).any(axis=1)
    shapes[leaving] = shapely.intersection(shapes[leaving], shapely.box(0, 0, width, height))
    shapes = shapely.set_precision(shapes, 10.0**-_DECIMALS)
    return [
        TextInstance(polygon.round(_DECIMALS) + 0.0, quad + 0.0, word.score)  # -0.0 becomes 0.0
        for word, shape, quad, area in zip(words, shapes, quads, signed_area(quads), strict=True)
        if area > 0 and (polygon := outline(shape)) is not None
    ]

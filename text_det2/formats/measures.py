"""Telling which labelled outlines are sound as they stand."""

from collections.abc import Sequence

import numpy as np
import shapely

from ..geometry.polygons import unrepaired_shapes


def crosses_itself(polygons: Sequence[np.ndarray]) -> np.ndarray:
    """Whether each outline, as it stands, is no valid polygon. Fewer than 3 points are none."""
    shapes = unrepaired_shapes(polygons)
    return ~shapely.is_valid(shapes) | shapely.is_empty(shapes)

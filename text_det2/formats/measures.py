"""What labelled outlines are like."""

from collections.abc import Sequence

import numpy as np
import shapely

from ..geometry.polygons import unrepaired_shapes


def crosses_itself(polygons: Sequence[np.ndarray]) -> np.ndarray:
    """Whether each outline, as it stands, is no valid polygon. Fewer than 3 points are none."""
    shapes = unrepaired_shapes(polygons)
    return ~shapely.is_valid(shapes) | shapely.is_empty(shapes)


def text_heights(shapes: np.ndarray) -> np.ndarray:
    """The short side of the rectangle with each shape's area and perimeter, so curves count too."""
    quarter = shapely.length(shapes) / 4
    return quarter - np.sqrt(np.maximum(quarter**2 - shapely.area(shapes), 0))

"""What labelled outlines are like."""

from collections.abc import Sequence

import numpy as np
import shapely


def crosses_itself(polygons: Sequence[np.ndarray]) -> np.ndarray:
    """Whether each outline, as it stands, is no valid polygon. Fewer than 3 points are none."""
    invalid = np.ones(len(polygons), bool)
    if usable := [index for index, points in enumerate(polygons) if len(points) >= 3]:
        owners = np.repeat(np.arange(len(usable)), [len(polygons[index]) for index in usable])
        points = np.concatenate([polygons[index] for index in usable])
        invalid[usable] = ~shapely.is_valid(
            shapely.polygons(shapely.linearrings(points, indices=owners))
        )
    return invalid


def text_heights(shapes: np.ndarray) -> np.ndarray:
    """The short side of the rectangle with each shape's area and perimeter, so curves count too."""
    quarter = shapely.length(shapes) / 4
    return quarter - np.sqrt(np.maximum(quarter**2 - shapely.area(shapes), 0))

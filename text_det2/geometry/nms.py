"""Non-maximum suppression: the greedy rule, and its use on the true overlap of quadrilaterals."""

import numpy as np
import shapely

from .overlap import quad_iou
from .polygons import bounding_box, signed_area


def suppress(scores: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """By falling score, the indices of the candidates that no better survivor is paired with."""
    order = np.argsort(-scores, kind="stable")
    ranks = np.argsort(order)
    pairs = np.minimum(ranks[first], ranks[second]), np.maximum(ranks[first], ranks[second])
    survives = [True] * len(scores)
    for better, worse in zip(*np.take(pairs, pairs[0].argsort(), axis=1).tolist(), strict=True):
        survives[worse] &= not survives[better]
    return order[np.array(survives, dtype=bool)]


def skewed_nms(quads: np.ndarray, scores: np.ndarray, threshold: float) -> np.ndarray:
    """By falling score, the indices of the convex quads that no better survivor overlaps."""
    bounds, areas = bounding_box(quads), np.abs(signed_area(quads))
    boxes = shapely.box(*bounds.T)
    pairs = shapely.STRtree(boxes).query(boxes)
    a, b = pairs = pairs[:, pairs[0] < pairs[1]]
    # Two quads share no more than their upright boxes do.
    sides = np.minimum(bounds[a, 2:], bounds[b, 2:]) - np.maximum(bounds[a, :2], bounds[b, :2])
    a, b = pairs[:, sides.prod(axis=1) > threshold * np.maximum(areas[a], areas[b])]
    close = quad_iou(quads[a], quads[b]) > threshold
    return suppress(scores, a[close], b[close])

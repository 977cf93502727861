"""Skewed non-maximum suppression: NMS on the true overlap of quadrilaterals."""

import cv2
import numpy as np
import shapely

from .polygons import bounding_box, signed_area


def quad_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """IoU of each convex quad of (N, 4, 2) `first` with the same row of `second`."""
    origin = first[:, :1]  # OpenCV works in float32, which is coarse far from the origin
    first, second = (first - origin).astype(np.float32), (second - origin).astype(np.float32)
    shared = np.array(
        [cv2.intersectConvexConvex(a, b)[0] for a, b in zip(first, second, strict=True)]
    )
    union = np.abs(signed_area(first)) + np.abs(signed_area(second)) - shared
    return shared / np.maximum(union, 1e-9)


def skewed_nms(quads: np.ndarray, scores: np.ndarray, threshold: float) -> np.ndarray:
    """For each convex quad, the index of the survivor that absorbs it: its own if it survives.

    A quad is absorbed by the best-scoring survivor whose IoU with it is above `threshold`.
    """
    boxes = shapely.box(*bounding_box(quads).T)
    rows, columns = shapely.STRtree(boxes).query(boxes)  # sorted by row
    starts = np.searchsorted(rows, np.arange(len(quads) + 1))
    survivor = np.full(len(quads), -1)
    for index in np.argsort(-scores, kind="stable"):
        if survivor[index] >= 0:
            continue
        survivor[index] = index
        near = columns[starts[index] : starts[index + 1]]
        near = near[survivor[near] < 0]
        if len(near):
            overlap = quad_iou(quads[[index] * len(near)], quads[near])
            survivor[near[overlap > threshold]] = index
    return survivor

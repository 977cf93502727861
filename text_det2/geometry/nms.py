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


def best_overlaps(quads: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each convex quad, its highest IoU with any of `others`, and the index of that one."""
    own, other = bounding_box(quads)[:, None], bounding_box(others)
    meet = (own[..., :2] < other[:, 2:]) & (other[:, :2] < own[..., 2:])
    rows, columns = np.nonzero(meet.all(axis=2))
    ious = np.zeros((len(quads), max(len(others), 1)))
    ious[rows, columns] = quad_iou(quads[rows], others[columns])
    return ious.max(axis=1), ious.argmax(axis=1)


def skewed_nms(quads: np.ndarray, scores: np.ndarray, threshold: float) -> np.ndarray:
    """By falling score, the indices of the convex quads that no better survivor overlaps."""
    order = np.argsort(-scores, kind="stable")
    quads, bounds = quads[order], bounding_box(quads[order])
    boxes, areas = shapely.box(*bounds.T), np.abs(signed_area(quads))
    better, worse = shapely.STRtree(boxes).query(boxes)  # sorted by the first
    # Two quads share no more than their upright boxes do.
    sides = np.minimum(bounds[better, 2:], bounds[worse, 2:])
    sides -= np.maximum(bounds[better, :2], bounds[worse, :2])
    possible = sides.prod(axis=1) > threshold * np.maximum(areas[better], areas[worse])
    better, worse = (side[possible & (better < worse)] for side in (better, worse))
    close = quad_iou(quads[better], quads[worse]) > threshold

    survives = [True] * len(quads)
    for first, second in zip(better[close].tolist(), worse[close].tolist(), strict=True):
        survives[second] &= not survives[first]
    return order[np.array(survives, dtype=bool)]

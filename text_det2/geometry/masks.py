"""Outlines of mask probabilities."""

import cv2
import numpy as np

from .frames import from_frame

_ENLARGEMENT = 4
_TOLERANCE = 1.5  # how far a simplified outline may stray, in enlarged cells


def trace(mask: np.ndarray) -> np.ndarray | None:
    """The (K, 2) pixel indices around the largest piece of a boolean mask, if it has one."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return None
    points = cv2.approxPolyDP(max(contours, key=cv2.contourArea), _TOLERANCE, closed=True)
    return points[:, 0].astype(np.float64) if len(points) >= 3 else None


def mask_outline(probabilities: np.ndarray, frame: np.ndarray) -> np.ndarray | None:
    """The outline, in the picture, of (H, W) probabilities that cover `frame`, if there is one."""
    enlarged = cv2.resize(probabilities, None, fx=_ENLARGEMENT, fy=_ENLARGEMENT)
    # A contour runs through the centres of the outermost cells. On the grid of cell corners,
    # where a corner is set if any of its cells is, it runs along the mask's true edge.
    cells = cv2.copyMakeBorder((enlarged > 0.5).view(np.uint8), 0, 1, 0, 1, cv2.BORDER_CONSTANT)
    points = trace(cv2.dilate(cells, np.ones((2, 2), np.uint8)))
    return None if points is None else from_frame(points / enlarged.shape[::-1], frame)

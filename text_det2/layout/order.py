"""Reading order: the page is cut again and again along its widest empty bands."""

from collections.abc import Sequence

import numpy as np

from ..geometry.instance import TextInstance
from ..geometry.polygons import bounding_box
from ..geometry.quads import axes

_NEARLY_AS_WIDE = 0.7
_LINE_CORE = 0.3  # a line's box loses this share at top and bottom, since close lines overlap


def _upright_boxes(lines: Sequence[Sequence[TextInstance]]) -> np.ndarray:
    """(L, 4) boxes of the lines, in the picture turned so that most of its text is level."""
    quads = np.stack([word.quad for line in lines for word in line])
    along, _ = axes(quads)
    angles = np.arctan2(along[:, 1], along[:, 0])
    order = angles.argsort()
    weight = np.linalg.norm(along, axis=1)[order].cumsum()
    angle = angles[order[weight.searchsorted(weight[-1] / 2)]]  # the median, by length
    cos, sin = np.cos(angle), np.sin(angle)
    boxes = bounding_box(quads @ np.array([[cos, -sin], [sin, cos]]))
    starts = np.cumsum([0, *map(len, lines[:-1])])
    low, high = np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)
    trim = (high - low) * (0, _LINE_CORE)
    return np.hstack([low + trim, high - trim])


def _gaps(boxes: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """The boxes' order along an axis, and the empty space before each but the first."""
    order = boxes[:, axis].argsort(kind="stable")
    return order, boxes[order[1:], axis] - np.maximum.accumulate(boxes[order, axis + 2])[:-1]


def in_reading_order(lines: Sequence[list[TextInstance]]) -> list[list[TextInstance]]:
    """Lines from top to bottom within a column, and columns from left to right."""
    if len(lines) < 2:
        return list(lines)
    boxes = _upright_boxes(lines)
    ordered: list[int] = []
    blocks = [np.arange(len(lines))]
    while blocks:
        block = blocks.pop()
        if len(block) == 1:
            ordered.append(block[0])
            continue
        down, right = _gaps(boxes[block], 1), _gaps(boxes[block], 0)
        order, gaps = right if right[1].max() > max(down[1].max(), 0) else down
        cuts = np.flatnonzero(gaps > _NEARLY_AS_WIDE * max(gaps.max(), 0)) + 1
        if len(cuts):
            blocks += np.split(block[order], cuts)[::-1]
        else:
            ordered += block[order].tolist()
    return [lines[index] for index in ordered]

"""What the other words in a view say of each one."""

import numpy as np
import shapely

from ...geometry.frames import quad_frames
from ...geometry.instance import TextInstance
from ...geometry.polygons import bounding_box
from ...geometry.quads import axes, box_corners

_LEADING = 0.8  # the score from which a word vouches for its neighbours
# In the sure word's heights.
_GAPS = (-0.25, 1.2)  # between the two
_OFFSET = 0.35  # of the doubtful word's middle from the sure one's axis
_HEIGHTS = (0.5, 1.5)


def in_context(
    words: list[TextInstance], page_share: float, power: float, margin: float
) -> list[TextInstance]:
    """The words, with their scores raised to `power` on a page or beside a sure word.

    There a doubtful word is text too, as it seldom is alone in a street. `page_share` says how far
    the view is a page. There labels touch the ink, so without `margin` half the boxes cut some.
    """
    quads = np.reshape([word.quad for word in words], (-1, 4, 2))
    scores = np.array([word.score for word in words])
    scores **= 1 + (power - 1) * np.where(_is_in_line(quads, scores >= _LEADING), 1, page_share)
    sides = np.stack(axes(quads), axis=1)  # (N, 2, 2)
    lengths = np.linalg.norm(sides, axis=2, keepdims=True).clip(min=1)
    steps = sides / lengths * lengths.min(axis=1, keepdims=True) * margin * page_share
    grown = quads + box_corners(np.array([-1, -1, 1, 1])) @ steps
    return [
        TextInstance(quad if np.array_equal(word.polygon, word.quad) else word.polygon, quad, score)
        for word, quad, score in zip(words, grown, scores.tolist(), strict=True)
    ]


def _is_in_line(quads: np.ndarray, is_sure: np.ndarray) -> np.ndarray:
    """Which of (N, 4, 2) quads are not sure, and continue the line of one that is."""
    doubtful, sure = np.flatnonzero(~is_sure), np.flatnonzero(is_sure)
    frames = quad_frames(quads[sure], 0)
    sides = np.linalg.norm(frames[:, :, :2], axis=1)  # (S, 2): length and height
    reach = bounding_box(quads[sure]) + _GAPS[1] * sides[:, 1:] * np.array([-1, -1, 1, 1])
    tree = shapely.STRtree(shapely.box(*bounding_box(quads[doubtful]).T))
    leader, led = tree.query(shapely.box(*reach.T))
    sides, heights = sides[leader], sides[leader, 1:]
    offsets = quads[doubtful[led]] - quads[sure[leader]].mean(axis=1, keepdims=True)
    along, across = np.moveaxis(offsets @ (frames[leader, :, :2] / sides[:, None]), 2, 0) / heights
    gap = np.maximum(along.min(axis=1), -along.max(axis=1)) - sides[:, 0] / sides[:, 1] / 2
    height = np.ptp(across, axis=1)
    fits = (_GAPS[0] < gap) & (gap < _GAPS[1]) & (np.abs(across.mean(axis=1)) < _OFFSET)
    fits &= (_HEIGHTS[0] < height) & (height < _HEIGHTS[1])
    return np.isin(np.arange(len(quads)), doubtful[led[fits]])

"""Words into lines: each end of a word joins the facing end of the next, if that is near."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ..geometry.centre_lines import bent_centre_line
from ..geometry.instance import TextInstance
from ..geometry.polygons import outline, to_shapes
from ..geometry.quads import axes, enclosing_rectangle, side_lengths, started_along

# Distances are in heights of the taller word. A gutter between columns is wider than _MAX_GAP.
_MAX_GAP = 1.25
_MAX_OVERLAP = 0.8
_MAX_OFFSET = 0.5
_MAX_HEIGHT_RATIO = 2.3
_STRAIGHT = 1.25  # a line that fits in a band this wide is a rectangle
_MIN_COSINE = np.cos(np.radians(40))


class _Ends(NamedTuple):
    """Row 2i is where word i starts, and row 2i + 1 is where it ends."""

    points: np.ndarray  # (2N, 2)
    outwards: np.ndarray  # (2N, 2), of unit length
    heights: np.ndarray  # (2N,)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def _ends(words: Sequence[TextInstance]) -> _Ends:
    quads = np.stack([word.quad for word in words])
    along, across = axes(quads)
    outwards = np.stack([-along, along], axis=1)
    points = quads.mean(axis=1, keepdims=True) + outwards / 2
    heights = np.linalg.norm(across, axis=1)
    for index, word in enumerate(words):
        if (line := bent_centre_line(word.polygon, word.quad)) is not None:
            points[index] = line.points[[0, -1]]
            outwards[index] = line.points[[0, -1]] - line.points[[2, -3]]
            heights[index] = line.thickness
    return _Ends(points.reshape(-1, 2), _unit(outwards).reshape(-1, 2), heights.repeat(2))


def _facing_pairs(ends: _Ends) -> list[list[int]]:
    """Pairs of ends that could be neighbours in a line, the most convincing first."""
    points = shapely.points(ends.points)
    a, b = shapely.STRtree(points).query(points, "dwithin", distance=1.5 * ends.heights)
    taller = (ends.heights[a] >= ends.heights[b]) & (a // 2 != b // 2)
    a, b = a[taller], b[taller]
    direction = _unit(ends.outwards[a] - ends.outwards[b])
    step = (ends.points[b] - ends.points[a]) / ends.heights[a, None]
    gap = (step * direction).sum(axis=1)
    offset = np.abs(step[:, 0] * direction[:, 1] - step[:, 1] * direction[:, 0])
    facing = (
        (-(ends.outwards[a] * ends.outwards[b]).sum(axis=1) > _MIN_COSINE)
        & (ends.heights[a] < _MAX_HEIGHT_RATIO * ends.heights[b])
        & (gap > -_MAX_OVERLAP)
        & (gap < _MAX_GAP)
        & (offset < _MAX_OFFSET)
    )
    order = np.argsort((np.abs(gap) + 2 * offset)[facing], kind="stable")
    return np.column_stack([a, b])[facing][order].tolist()


def group_lines(words: Sequence[TextInstance]) -> list[list[TextInstance]]:
    """Every word in exactly one line, from left to right, or downwards if the line is upright."""
    if not words:
        return []
    ends = _ends(words)
    partner: dict[int, int] = {}
    far_end = [end ^ 1 for end in range(2 * len(words))]  # of the line that a free end belongs to
    for a, b in _facing_pairs(ends):
        if a not in partner and b not in partner and far_end[a] != b:  # the last would close a ring
            partner[a], partner[b] = b, a
            first, last = far_end[a], far_end[b]
            far_end[first], far_end[last] = last, first

    lines = []
    for first in range(2 * len(words)):
        if first in partner or far_end[first] < first:
            continue
        line, end = [words[first // 2]], first ^ 1
        while end in partner:
            line.append(words[partner[end] // 2])
            end = partner[end] ^ 1
        x, y = ends.points[end] - ends.points[first]
        lines.append(line if (x if abs(x) > 0.1 * abs(y) else y) >= 0 else line[::-1])
    return lines


def join_line(words: Sequence[TextInstance]) -> TextInstance:
    """One instance that covers a line's words and the spaces between them."""
    if len(words) == 1:
        return words[0]
    quads, reach = np.stack([word.quad for word in words]), _ends(words).heights[::2]
    polygon = quad = enclosing_rectangle(np.concatenate([*quads, *(w.polygon for w in words)]))
    if side_lengths(quad)[1] > _STRAIGHT * reach.max():
        polygon = _outline_of(words, reach)
        quad = enclosing_rectangle(polygon)
    quad = started_along(quad[None], axes(quads)[0].sum(axis=0, keepdims=True))[0]
    return TextInstance(polygon, quad, float(np.mean([word.score for word in words])))


def _outline_of(words: Sequence[TextInstance], reach: np.ndarray) -> np.ndarray:
    """Each space is filled by the hull of the parts of its two words that lie near it."""
    shapes = to_shapes([word.polygon for word in words])
    middles = shapely.centroid(shapely.shortest_line(shapes[:-1], shapes[1:]))
    radii = shapely.distance(shapes[:-1], shapes[1:]) / 2 + 1.2 * np.maximum(reach[:-1], reach[1:])
    near = shapely.intersection(
        shapely.union(shapes[:-1], shapes[1:]), shapely.buffer(middles, radii)
    )
    whole = shapely.union_all([*shapes, *shapely.convex_hull(near)])
    polygon = outline(whole.simplify(0.03 * reach.min()))
    assert polygon is not None
    return polygon

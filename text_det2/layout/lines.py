"""Words into lines: each end of a word joins the facing end of the next, if that is near."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from ..geometry.centre_lines import bent_centre_line
from ..geometry.instance import TextInstance
from ..geometry.polygons import outline, to_shapes
from ..geometry.quads import axes, enclosing_rectangle, side_lengths, started_along
from .direction import cross, unit
from .gutters import line_ends
from .mending import mended

# Distances are in heights of the taller word.
_MAX_GAP = 1.25
_MAX_GAP_ON_PAGE = 7.0  # of a justified line's space, or a word that was missed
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
    return _Ends(points.reshape(-1, 2), unit(outwards).reshape(-1, 2), heights.repeat(2))


def _facing_pairs(ends: _Ends) -> list[list[int]]:
    """Ends that could be neighbours, and whether their gap is wide. The likeliest come first."""
    points = shapely.points(ends.points)
    heights = ends.heights[:, None]
    ahead = ends.points + (_MAX_GAP_ON_PAGE - 1) * heights * ends.outwards
    low, high = np.minimum(ends.points, ahead) - heights, np.maximum(ends.points, ahead) + heights
    a, b = shapely.STRtree(points).query(shapely.box(*low.T, *high.T))
    taller = (ends.heights[a] >= ends.heights[b]) & (a // 2 != b // 2)
    a, b = a[taller], b[taller]
    direction = unit(ends.outwards[a] - ends.outwards[b])
    step = (ends.points[b] - ends.points[a]) / ends.heights[a, None]
    gap = (step * direction).sum(axis=1)
    offset = np.abs(cross(step, direction))
    facing = (
        (-(ends.outwards[a] * ends.outwards[b]).sum(axis=1) > _MIN_COSINE)
        & (ends.heights[a] < _MAX_HEIGHT_RATIO * ends.heights[b])
        & (gap > -_MAX_OVERLAP)
        & (gap < _MAX_GAP_ON_PAGE)
        & (offset < _MAX_OFFSET)
    )
    is_wide = gap >= _MAX_GAP
    order = np.lexsort([(np.abs(gap) + 2 * offset)[facing], is_wide[facing]])
    return np.column_stack([a, b, is_wide])[facing][order].tolist()


def group_lines(words: Sequence[TextInstance]) -> list[list[TextInstance]]:
    """Every word in exactly one line, which runs the way that most of its words' quads do."""
    if not words:
        return []
    ends = _ends(words)
    partner: dict[int, int] = {}
    is_wide = np.zeros(2 * len(words), bool)  # the gap at each end
    far_end = [end ^ 1 for end in range(2 * len(words))]  # of the line that a free end belongs to
    for a, b, wide in _facing_pairs(ends):
        if a not in partner and b not in partner and far_end[a] != b:  # the last would close a ring
            partner[a], partner[b] = b, a
            is_wide[a] = is_wide[b] = wide
            first, last = far_end[a], far_end[b]
            far_end[first], far_end[last] = last, first

    lengths = np.linalg.norm(ends.points[1::2] - ends.points[::2], axis=1).tolist()
    chains = []  # of the end by which each word is left
    for first in range(2 * len(words)):
        if first not in partner and first < far_end[first]:
            chain = [first ^ 1]
            while chain[-1] in partner:
                chain.append(partner[chain[-1]] ^ 1)
            chains.append(_forwards(chain, lengths))
    exits = np.concatenate(chains)
    is_end = line_ends([[words[end // 2] for end in chain] for chain in chains], is_wide[exits])
    bounds = pairwise([0, *(np.flatnonzero(is_end) + 1).tolist()])
    lines = [_forwards(exits[start:stop].tolist(), lengths) for start, stop in bounds]
    return mended([[words[end // 2] for end in line] for line in lines])


def _forwards(exits: list[int], lengths: list[float]) -> list[int]:
    """A chain, reversed if most of its length runs against its words."""
    agreement = sum(lengths[end // 2] * (1 if end % 2 else -1) for end in exits)
    return exits if agreement >= 0 else [end ^ 1 for end in reversed(exits)]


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

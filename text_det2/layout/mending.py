"""Pieces of one line that overlap, as where a word was found twice or noise lies among words."""

import numpy as np
import shapely

from ..geometry.groups import connected_groups
from ..geometry.instance import TextInstance
from ..geometry.polygons import bounding_box
from .frame import FEWEST_WORDS, levelled

# In the heights of the longer piece.
_MAX_OFFSET = 0.6
_TALLEST = 1.7
_MAX_OVERLAP = 5  # pieces that lie together for longer are two lines
_REACH = 2
_LEAST_HOST = 4  # in length


def mended(lines: list[list[TextInstance]]) -> list[list[TextInstance]]:
    """A page's lines, with each piece in the longer line that it lies in or overlaps."""
    words = [word for line in lines for word in line]
    if len(words) < FEWEST_WORDS:
        return lines
    quads, starts = levelled(lines)
    boxes, counts = bounding_box(quads), np.diff(starts, append=len(words))
    left, top, right, bottom = boxes.T
    line_of = np.arange(len(lines)).repeat(counts)
    lefts, rights = np.minimum.reduceat(left, starts), np.maximum.reduceat(right, starts)
    heights = np.add.reduceat((bottom - top) * (right - left), starts) / np.add.reduceat(
        right - left, starts
    )
    runs = quads[starts + counts - 1, 1:3].mean(axis=1) - quads[starts, ::3].mean(axis=1)
    is_level = (runs[:, 0] > 10 * np.abs(runs[:, 1])) & (runs[:, 0] > _LEAST_HOST * heights)

    tips = np.unique([starts, starts + counts - 1])
    reach = _REACH * heights[line_of[tips], None] * np.array([-1, 0, 1, 0])
    rows, near = shapely.STRtree(shapely.box(*boxes.T)).query(shapely.box(*(boxes[tips] + reach).T))
    tip = tips[rows]
    piece, host = line_of[tip], line_of[near]
    offset = np.abs(top[tip] + bottom[tip] - top[near] - bottom[near]) / 2 / heights[host]
    shared = np.minimum(rights[piece], rights[host]) - np.maximum(lefts[piece], lefts[host])
    fits = (
        ((rights - lefts)[piece] < (rights - lefts)[host])
        & is_level[host]
        & (offset < _MAX_OFFSET)
        & (heights[piece] < _TALLEST * heights[host])
        & (shared > 0)
        & (shared < _MAX_OVERLAP * heights[host])
    )
    best_last = np.flatnonzero(fits)[np.argsort(-offset[fits], kind="stable")]
    hosts = dict(zip(piece[best_last].tolist(), host[best_last].tolist(), strict=True))
    joined = []
    for group in connected_groups(len(lines), hosts.items()):
        if len(group) == 1:
            joined.append(lines[group[0]])
        else:
            members = np.concatenate([starts[line] + np.arange(counts[line]) for line in group])
            joined.append([words[i] for i in members[(left + right)[members].argsort()]])
    return joined

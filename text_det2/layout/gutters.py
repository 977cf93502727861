"""Which gaps end a line. A gutter may be narrower than a justified line's spaces, so its width
does not show it: the empty channel does, with an edge of text that runs on above and below."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import shapely

from ..geometry.instance import TextInstance
from ..geometry.polygons import bounding_box
from ..geometry.quads import axes
from .direction import unit
from .frame import FEWEST_WORDS, levelled, median_index

# Distances are in text heights.
_NARROWEST_SPACE, _WIDEST_SPACE = 0.3, 0.9  # the latter is that of typewritten capitals
_CODE_SPACE = 0.65  # a typewritten line among others may have its own
_UNSPACED = 9  # such words are runs of Chinese or Japanese, and the gaps between them no spaces
_NARROWEST_GUTTER = 0.8  # that ends a line at a gap which is itself wide
_NEXT_ROW = 2.7
_RAGGEDNESS = 0.35  # of an edge
_REACH = 10  # up and down a channel
_BESIDE = (4, 7)  # from a gutter, both its columns have text, as a list's bullets have not

_UNEVEN = 1.6  # times a line's narrowest gap
_ODD_SHARE = 0.15  # of a line's gaps may be where a word was missed


def line_ends(chains: Sequence[Sequence[TextInstance]], is_wide: np.ndarray) -> np.ndarray:
    """Whether a line ends after each word of the chains.

    Args:
        chains: words that follow one another, across spaces and perhaps across gutters.
        is_wide: (N,) whether the gap after each word is too wide for a space, except on a page.
    """
    is_last = np.zeros(len(is_wide), bool)
    is_last[np.cumsum([len(chain) for chain in chains]) - 1] = True
    ends = is_last | is_wide
    if len(ends) < FEWEST_WORDS:
        return ends
    quads, starts = levelled(chains)
    boxes, (along, across) = bounding_box(quads), axes(quads)
    counts, word_heights = np.diff(starts, append=len(ends)), np.linalg.norm(across, axis=1)
    heights = (np.add.reduceat(word_heights, starts) / counts).repeat(counts)
    is_level = unit(along)[:, 0] > 0.97
    is_link = ~is_last & is_level & np.roll(is_level, -1)
    if not is_link.any():
        return ends
    gaps = np.where(is_link, (np.roll(boxes[:, 0], -1) - boxes[:, 2]) / heights, np.inf)
    # Where lines are justified, only the narrower spaces are of the font's own width.
    low, usual, high = np.quantile(gaps[is_link], (0.2, 0.5, 0.8))
    narrowest = np.minimum.reduceat(gaps, starts).repeat(counts)
    spaces = np.maximum(low if high > 1.7 * low else usual, narrowest.clip(max=_CODE_SPACE))
    aspects = along[:, 0] / heights
    is_unspaced = aspects[median_index(aspects, np.abs(along[:, 0]))] > _UNSPACED
    spaces = spaces.clip(_NARROWEST_SPACE, _NARROWEST_SPACE if is_unspaced else _WIDEST_SPACE)

    links = np.flatnonzero(is_link & (is_wide | (gaps > 1.4 * spaces)))
    clearance = np.maximum(1.25 * spaces[links] + 0.1, _NARROWEST_GUTTER * is_wide[links])
    clearance = np.minimum(clearance, 0.8 * gaps[links])
    rows, has_columns, is_closed = _channels(boxes, links, heights[links], clearance)
    is_plain = gaps[links] > np.maximum(2.2 * spaces[links], 0.8)
    # In an index, only a page number stands beside the gutter. Bullets are in the margin.
    is_inland = boxes[links, 0] - boxes[:, 0].min() > _BESIDE[1] * heights[links]
    has_columns |= is_inland & is_plain & (rows >= 6)
    # Spaces fall in line by chance for a few rows, and then text runs across them.
    is_channel = rows >= np.where(is_plain & ~is_closed, 2, 4)
    # A justified line's spaces are alike, and prose seldom lacks a word. Other rows are of cells.
    is_odd = is_link & is_wide & (gaps > _UNEVEN * narrowest)
    are_cells = (np.add.reduceat(is_odd, starts) > _ODD_SHARE * (counts - 1)) | (counts == 2)
    is_apart = is_channel | ~is_closed | (are_cells.repeat(counts)[links] & ~is_unspaced)
    ends[links] = np.where(is_wide[links], is_apart, is_channel & has_columns)
    return ends


def _channels(
    boxes: np.ndarray, links: np.ndarray, heights: np.ndarray, clearance: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For the gap after each of the words `links`: how many other rows share one of its edges
    with `clearance` beside it, whether these rows have text on both sides, and whether the
    next rows close it."""
    count, middles = len(links), (boxes[:, 1] + boxes[:, 3]) / 2
    left, right, y = boxes[links, 2], boxes[links + 1, 0], middles[links]
    wide, tall = _BESIDE[1] * heights, _REACH * heights
    around = shapely.box(left - wide, y - tall, right + wide, y + tall)
    gap, word = shapely.STRtree(shapely.box(*boxes.T)).query(around)
    below = (middles[word] - y[gap]) / heights[gap]
    is_other_row = np.abs(below) > 0.6
    gap, word, below = gap[is_other_row], word[is_other_row], below[is_other_row]

    def tally(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(gap[chosen], minlength=count)

    # The wider a gap, the more its edges may wander and still leave a channel.
    loose = np.maximum(0.2 * (right - left) / heights - _RAGGEDNESS, 0)[gap]
    rows, has_columns = np.zeros(count, int), np.zeros(count, bool)
    edges = [(right, 1, [0, 2]), (left, -1, [2, 0])]
    for (edge, outwards, sides), slack in product(edges, (0, loose)):
        # Each word's two ends, from this edge of the gap and away from the other.
        near, far = outwards * (boxes[word][:, sides].T - edge[gap]) / heights[gap]
        blocks = (near < -_RAGGEDNESS - slack) & (far > -clearance[gap] - slack)
        free = np.full((count, 2), np.inf)  # above, and below
        side = (below > 0).astype(int)
        np.minimum.at(free, (gap[blocks], side[blocks]), np.abs(below[blocks]))
        is_beside = np.abs(below) < free[gap, side] - 0.6
        aligned = tally(is_beside & (np.abs(near) <= _RAGGEDNESS + slack))
        this_side = tally(is_beside & (far > _BESIDE[0]))
        other_side = tally(is_beside & (near < -_BESIDE[0]))
        has_columns |= (aligned >= 2) & (np.minimum(this_side, other_side) >= 2)
        rows = np.maximum(rows, aligned)
    spanned = np.minimum(boxes[word, 2], right[gap]) - np.maximum(boxes[word, 0], left[gap])
    covered = np.bincount(gap, spanned.clip(0) * (np.abs(below) < _NEXT_ROW), count)
    return rows, has_columns, covered > 0.75 * (right - left)

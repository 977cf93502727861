"""Which parts of a picture deserve a second, closer look, and how close."""

from collections.abc import Iterator

import numpy as np
import shapely

from ..geometry.polygons import bounding_box
from ..geometry.quads import side_lengths

LEAST_SCORE = 0.25  # doubtful words count too: small print is seldom found surely

# In pixels of the first look.
_CELL = 192
_MARGIN = 48
_THIN = 11.0  # a cell has small print if the median of its words is thinner
_THIN_TRACE, _BARE_TRACE = 9.0, 16.0
_NEAR = 8  # a trace between two lines belongs to them
_COMFORTABLE = 14.0
_CELL_WORDS = 3
_ZOOM_RANGE = (1.4, 3.0)
# Enlarging past the picture's own pixels helps on a screenful of small print, not on a far sign.
_WORDS_TO_ENLARGE = 30
_LEAST_FILLED = 0.3  # of the box around cells that are searched together


def _joined(cells: np.ndarray, reach: float) -> np.ndarray:
    squares = shapely.box(*(cells - reach).T, *(cells + 1 + reach).T)
    return shapely.get_parts(shapely.union_all(squares))


def _areas(cells: np.ndarray) -> Iterator[shapely.Polygon]:
    """Cells that touch, or nearly, go together, unless they straggle across an empty box."""
    for area in _joined(cells, 0.6):
        inside = cells[shapely.contains_xy(area, *(cells + 0.5).T)]
        is_compact = len(inside) >= _LEAST_FILLED * (np.ptp(inside, axis=0) + 1).prod()
        yield from [area] if is_compact else _joined(inside, 0.0)


def closer_looks(quads: np.ndarray, scale: float) -> list[tuple[np.ndarray, float]]:
    """Boxes to search again, each with its scale, given the (N, 4, 2) quads found at `scale`.

    Quads and boxes are in the picture's own pixels.
    """
    thickness = side_lengths(quads)[1] * scale
    cells = quads.mean(axis=1) * scale // _CELL
    _, owners, counts = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
    thin = np.bincount(owners := owners.ravel(), thickness < _THIN)
    small = ((counts >= _CELL_WORDS) & (2 * thin > counts))[owners]
    return _looks(quads, small, scale)


def closer_looks_at_traces(
    traces: np.ndarray, words: np.ndarray, scale: float
) -> list[tuple[np.ndarray, float]]:
    """`closer_looks` for a text map's traces, whose heights are sure enough to need no vote.

    Where the picture was reduced, larger print counts too if none of the `words`' quads is on it.
    """
    heights = side_lengths(traces)[1] * scale
    is_small = heights < _THIN_TRACE
    if _ZOOM_RANGE[0] * scale <= 1:
        is_bare = heights < _BARE_TRACE
        middles = shapely.points(traces[is_bare].mean(axis=1))
        found = shapely.STRtree(shapely.polygons(words)).query(middles, "dwithin", _NEAR / scale)[0]
        is_bare[np.flatnonzero(is_bare)[found]] = False
        is_small |= is_bare
    return _looks(traces[is_small], np.ones(is_small.sum(), bool), scale)


def _looks(quads: np.ndarray, small: np.ndarray, scale: float) -> list[tuple[np.ndarray, float]]:
    if not small.any():
        return []
    thickness = side_lengths(quads)[1] * scale
    cells = quads.mean(axis=1) * scale // _CELL
    looks = []
    for area in _areas(np.unique(cells[small], axis=0)):
        inside = shapely.contains_xy(area, *(cells + 0.5).T)
        zoom = np.clip(_COMFORTABLE / max(np.median(thickness[inside & small]), 1.0), *_ZOOM_RANGE)
        closer = (
            zoom * scale if (inside & small).sum() >= _WORDS_TO_ENLARGE else min(zoom * scale, 1)
        )
        if closer >= _ZOOM_RANGE[0] * scale:
            margin = np.array([-1, -1, 1, 1]) * _MARGIN / scale
            looks.append((bounding_box(quads[inside].reshape(-1, 2)) + margin, float(closer)))
    return looks

"""One list of words from the overlapping tiles of a picture."""

from collections.abc import Sequence

import numpy as np
import shapely

from ..geometry.groups import connected_groups
from ..geometry.instance import TextInstance
from ..geometry.overlap import overlaps
from ..geometry.polygons import to_shapes
from ..geometry.quads import side_lengths
from ..geometry.suppression import Sighting, keep_best, united
from .sizing import Tile

_AT_EDGE = 0.3  # a word within this many heights of a seam may go on beyond it
_CONTINUES = 0.6  # IoU of two pieces of one word, in the strip that both their tiles see


def merge_tiles(
    found: Sequence[tuple[Tile, list[TextInstance]]], width: int, height: int
) -> list[TextInstance]:
    """The words of a level from those of its tiles, all in the level's pixels.

    Models are trained to find a cut word right up to the cut. So a word near a seam gives way to
    a whole sighting of it, and pieces that no tile sees whole are joined.
    """
    if len(found) == 1:
        return found[0][1]
    whole: list[Sighting] = []
    pieces: list[Sighting] = []
    for view, (tile, words) in enumerate(found):
        quads = np.reshape([word.quad for word in words], (-1, 4, 2))
        room = np.hstack([quads.min(axis=1) - tile[:2], tile[2:] - quads.max(axis=1)])
        is_seam = np.array(tile) != (0, 0, width, height)
        near = room < _AT_EDGE * side_lengths(quads)[1][:, None] + 2
        for word, is_cut in zip(words, (near & is_seam).any(axis=1), strict=True):
            (pieces if is_cut else whole).append(Sighting(word, view))
    joined, alone = _join(pieces, [tile for tile, _ in found])
    ranks = [s.word.score + 1 for s in whole + joined] + [s.word.score for s in alone]
    return keep_best(whole + joined + alone, ranks)


def _join(pieces: list[Sighting], tiles: list[Tile]) -> tuple[list[Sighting], list[Sighting]]:
    """The words made of several pieces, and the pieces that continue no other."""
    shapes = to_shapes([piece.word.polygon for piece in pieces])
    seen = shapely.box(*np.reshape([tiles[piece.view] for piece in pieces], (-1, 4)).T)
    a, b, shared = overlaps(shapes, shapes)
    in_strip = shapely.area(shapely.intersection(shapes[a], seen[b]))
    in_strip += shapely.area(shapely.intersection(shapes[b], seen[a]))
    views = np.array([piece.view for piece in pieces])
    continues = (shared > _CONTINUES * (in_strip - shared)) & (views[a] != views[b])
    groups = connected_groups(len(pieces), zip(a[continues], b[continues], strict=True))
    joined = [
        Sighting(united([pieces[member].word for member in group]), len(tiles) + group[0])
        for group in groups
        if len(group) > 1
    ]
    return joined, [pieces[group[0]] for group in groups if len(group) == 1]

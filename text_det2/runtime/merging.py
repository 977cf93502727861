"""One list of words from overlapping views of a picture: tiles of a level, and levels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ..decoding.instance import TextInstance
from ..geometry.polygons import outline, overlaps, to_shapes
from ..geometry.quads import enclosing_rectangle, side_lengths
from .sizing import Tile

_AT_EDGE = 0.3  # a word within this many heights of a seam may go on beyond it
_SAME_TEXT = 0.5  # of the smaller one's area
_CONTINUES = 0.6  # IoU of two pieces of one word, in the strip that both their tiles see


class Sighting(NamedTuple):
    word: TextInstance
    view: int  # within a view the network's own NMS has already decided


def _rivals(sightings: Sequence[Sighting], nested: float) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of sightings, each both ways round, that show the same text in different views."""
    shapes = to_shapes([sighting.word.polygon for sighting in sightings])
    views = np.array([sighting.view for sighting in sightings])
    a, b = shapely.STRtree(shapes).query(shapes)
    a, b = a[views[a] < views[b]], b[views[a] < views[b]]
    areas = shapely.area(shapes)
    thickness = areas / side_lengths(np.stack([s.word.quad for s in sightings]))[0]
    shared = shapely.area(shapely.intersection(shapes[a], shapes[b]))
    same = shared > _SAME_TEXT * np.minimum(areas[a], areas[b])
    same &= np.minimum(thickness[a], thickness[b]) > nested * np.maximum(thickness[a], thickness[b])
    return np.r_[a[same], b[same]], np.r_[b[same], a[same]]


def keep_best(
    sightings: Sequence[Sighting], ranks: Sequence[float], nested: float = 0.0
) -> list[TextInstance]:
    """The words that no kept rival of higher rank shows too.

    Text that is under `nested` times as thick as the word that it lies on is other text.
    """
    if len({sighting.view for sighting in sightings}) < 2:
        return [sighting.word for sighting in sightings]
    rivals: list[list[int]] = [[] for _ in sightings]
    for a, b in zip(*_rivals(sightings, nested), strict=True):
        rivals[a].append(b)
    kept = np.zeros(len(sightings), dtype=bool)
    for index in np.argsort(np.negative(ranks), kind="stable"):
        kept[index] = not kept[rivals[index]].any()
    return [sighting.word for sighting, keep in zip(sightings, kept, strict=True) if keep]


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
        if not words:
            continue
        quads = np.stack([word.quad for word in words])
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
    groups = [[index] for index in range(len(pieces))]
    continues = shared > _CONTINUES * (in_strip - shared)
    for first, second in zip(a[continues], b[continues], strict=True):
        if groups[first] is not groups[second] and pieces[first].view != pieces[second].view:
            groups[first].extend(groups[second])
            for member in groups[first]:
                groups[member] = groups[first]

    joined, alone = [], []
    for index, group in enumerate(groups):
        if len(group) == 1:
            alone.append(pieces[index])
        elif (
            group[0] == index and (polygon := outline(shapely.union_all(shapes[group]))) is not None
        ):
            score = max(pieces[member].word.score for member in group)
            word = TextInstance(polygon, enclosing_rectangle(polygon), score)
            joined.append(Sighting(word, len(tiles) + index))
    return joined, alone

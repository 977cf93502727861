"""One word from several sightings of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from .instance import TextInstance
from .polygons import joined_pieces, to_shapes
from .quads import enclosing_rectangle, side_lengths

NESTED = 0.3  # text this much thinner than the word that it lies on is other text
_SAME_TEXT = 0.5  # of the smaller one's area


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


def united(words: Sequence[TextInstance]) -> TextInstance:
    """The union of overlapping pieces of one word, with the best of their scores."""
    if len(words) == 1:
        return words[0]
    polygon = joined_pieces([word.polygon for word in words])
    return TextInstance(polygon, enclosing_rectangle(polygon), max(word.score for word in words))

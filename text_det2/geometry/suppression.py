"""One word from several sightings of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from .instance import TextInstance
from .nms import suppress
from .overlap import shared_areas
from .polygons import joined_pieces, to_shapes
from .quads import enclosing_rectangle, side_lengths

NESTED = 0.3  # text this much thinner than the word that it lies on is other text
_SAME_TEXT = 0.5  # of the smaller one's area


class Sighting(NamedTuple):
    word: TextInstance
    view: int  # within a view the network's own NMS has already decided


def keep_best(
    sightings: Sequence[Sighting], ranks: Sequence[float], nested: float = 0.0
) -> list[TextInstance]:
    """The words, in their order, that no survivor of higher rank shows in another view.

    Text that is under `nested` times as thick as the word that it lies on is other text.
    """
    if len({sighting.view for sighting in sightings}) < 2:
        return [sighting.word for sighting in sightings]
    shapes = to_shapes([sighting.word.polygon for sighting in sightings])
    views = np.array([sighting.view for sighting in sightings])
    a, b = shapely.STRtree(shapes).query(shapes)
    a, b = a[views[a] < views[b]], b[views[a] < views[b]]
    areas = shapely.area(shapes)
    thickness = areas / side_lengths(np.stack([s.word.quad for s in sightings]))[0]
    same = shared_areas(shapes[a], shapes[b]) > _SAME_TEXT * np.minimum(areas[a], areas[b])
    same &= np.minimum(thickness[a], thickness[b]) > nested * np.maximum(thickness[a], thickness[b])
    return [sightings[index].word for index in sorted(suppress(np.array(ranks), a[same], b[same]))]


def united(words: Sequence[TextInstance]) -> TextInstance:
    """The union of overlapping pieces of one word, with the best of their scores."""
    if len(words) == 1:
        return words[0]
    polygon = joined_pieces([word.polygon for word in words])
    return TextInstance(polygon, enclosing_rectangle(polygon), max(word.score for word in words))

"""One list of words from the looks at several scales."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import shapely

from ..families.family import SURE
from ..geometry.groups import connected_groups
from ..geometry.instance import TextInstance
from ..geometry.overlap import overlaps
from ..geometry.polygons import bounding_box, to_shapes
from ..geometry.quads import side_lengths
from ..geometry.suppression import NESTED, Sighting, keep_best, united

# In pixels of a level.
_SHORT_WORD = 180.0  # shorter words are this level's alone, and fit in the overlap of its tiles
_THINNEST = 10.0  # below this, a coarse level takes whole lines for words
_WORDS_HELD, _SMALLER = 3, 0.55  # no word holds so many others that are this much thinner
_LONG_ASPECT, _SHOWN = 8.0, 0.7  # a longer word gives way only to words that show this share of it


@dataclass
class Level:
    """What was found at one scale, in the picture's own pixels."""

    scale: float
    words: list[TextInstance]
    searched: tuple[float, ...] = (-np.inf, -np.inf, np.inf, np.inf)

    @property
    def quads(self) -> np.ndarray:
        return np.reshape([word.quad for word in self.words], (-1, 4, 2))

    def select(self, chosen: np.ndarray) -> "Level":
        return replace(self, words=list(compress(self.words, chosen)))

    def scoring(self, least: float) -> "Level":
        return replace(self, words=[word for word in self.words if word.score >= least])


def inside(quads: np.ndarray, box: Sequence[float]) -> np.ndarray:
    bounds = bounding_box(quads)
    return np.asarray(((bounds[:, :2] >= box[:2]) & (bounds[:, 2:] <= box[2:])).all(axis=1))


def without_paragraphs(levels: list[Level]) -> list[Level]:
    """From afar, a paragraph or a column looks like a doubtful word, which holds smaller ones."""
    words = [word for level in levels for word in level.words]
    counts = [len(level.words) for level in levels]
    scales = np.repeat([level.scale for level in levels], counts)
    shapes = to_shapes([word.polygon for word in words])
    scores = np.array([word.score for word in words])
    heights = shapely.area(shapes) / side_lengths(np.concatenate([v.quads for v in levels]))[0]
    doubtful = np.flatnonzero((scores < SURE) & (scales < scales.max(initial=0)))
    rows, inner, shared = overlaps(shapes[doubtful], shapes)
    outer = doubtful[rows]
    held = (scales[inner] > scales[outer]) & (2 * shared > shapely.area(shapes[inner]))
    held &= heights[inner] < _SMALLER * heights[outer]
    is_word = np.bincount(outer[held], minlength=len(words)) < _WORDS_HELD
    return list(map(Level.select, levels, np.split(is_word, np.cumsum(counts[:-1], dtype=int))))


def merge_levels(levels: list[Level]) -> list[TextInstance]:
    """Each word from the level that suits its size, and where two do, from the surer one."""
    sightings = []
    for view, level in enumerate(levels):
        quads = level.quads
        length, thickness = side_lengths(quads)
        wanted = np.ones(len(quads), dtype=bool)
        for finer in (other for other in levels if other.scale > level.scale):
            unsuited = (length * finer.scale < _SHORT_WORD) | (thickness * level.scale < _THINNEST)
            wanted &= ~(unsuited & inside(quads, finer.searched))
        sightings += [Sighting(word, view) for word in level.select(wanted).words]
    kept = keep_best(sightings, [sighting.word.score for sighting in sightings], NESTED)
    survivors = set(kept)
    lost = [sighting.word for sighting in sightings if sighting.word not in survivors]
    return _with_long_words(kept, lost) if lost else kept


def _with_long_words(kept: list[TextInstance], lost: list[TextInstance]) -> list[TextInstance]:
    """A long word that lost to a mere piece of itself comes back, and takes that piece in."""
    lengths, heights = side_lengths(np.stack([word.quad for word in lost]))
    shapes, others = (to_shapes([word.polygon for word in words]) for words in (lost, kept))
    rows, columns, shared = overlaps(shapes, others)
    areas = shapely.area(shapes)
    is_piece = 2 * shared > np.minimum(areas[rows], shapely.area(others[columns]))
    is_thinner = (
        side_lengths(np.stack([word.quad for word in kept]))[1][columns] < 0.7 * heights[rows]
    )
    is_hidden = np.bincount(rows, shared, len(lost)) < _SHOWN * areas
    is_hidden[rows[is_piece & is_thinner]] = False  # it spans several lines
    back = is_piece & (is_hidden & (lengths > _LONG_ASPECT * heights))[rows]
    pairs = zip(columns[back].tolist(), (rows[back] + len(kept)).tolist(), strict=True)
    words, groups = kept + lost, connected_groups(len(kept) + len(lost), pairs)
    return [united([words[index] for index in group]) for group in groups if min(group) < len(kept)]

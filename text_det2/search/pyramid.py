"""Searching a whole picture: the scales that it needs, tile by tile, merged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import cv2
import numpy as np
import shapely

from ..families import Look
from ..families.backend import Backend, Settings
from ..families.pan.rescue import SURE
from ..geometry.finish import finish
from ..geometry.instance import TextInstance
from ..geometry.polygons import bounding_box, overlaps, to_shapes
from ..geometry.quads import side_lengths
from ..geometry.suppression import NESTED, Sighting, keep_best
from . import sizing, small_print
from .merging import merge_tiles
from .sizing import Tile

# In pixels of a level.
_SHORT_WORD = 180.0  # shorter words are this level's alone, and fit in the overlap of its tiles
_THINNEST = 10.0  # below this, a coarse level takes whole lines for words
_BORDER = 16.0  # of a closer look: words that reach into it may be cut
_WORDS_HELD, _SMALLER = 3, 0.55  # no word holds so many others that are this much thinner


def resize(image: np.ndarray, width: int, height: int) -> np.ndarray:
    # Halving bilinearly averages four pixels, and is much quicker than OpenCV's general averaging.
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    return image if image.shape[:2] == (height, width) else cv2.resize(image, (width, height))


@dataclass
class _Level:
    """What was found at one scale, in the picture's own pixels."""

    scale: float
    words: list[TextInstance]
    searched: tuple[float, ...] = (-np.inf, -np.inf, np.inf, np.inf)

    @property
    def quads(self) -> np.ndarray:
        return np.reshape([word.quad for word in self.words], (-1, 4, 2))

    def select(self, chosen: np.ndarray) -> "_Level":
        return replace(self, words=list(compress(self.words, chosen)))

    def scoring(self, least: float) -> "_Level":
        return replace(self, words=[word for word in self.words if word.score >= least])


def _inside(quads: np.ndarray, box: Sequence[float]) -> np.ndarray:
    bounds = bounding_box(quads)
    return np.asarray(((bounds[:, :2] >= box[:2]) & (bounds[:, 2:] <= box[2:])).all(axis=1))


def first_scale(settings: Settings, width: int, height: int, size: int | None) -> float:
    """The scale at which the whole of a picture is searched first. `size` sets its long side."""
    if size:
        return size / max(width, height)
    if settings.sizing == "pyramid":
        return sizing.first_scale(width, height)
    return sizing.short_side_scale(width, height, settings.short_side, settings.max_side)


def tiles_of(image: np.ndarray, settings: Settings) -> list[Tile]:
    height, width = image.shape[:2]
    is_tiled = settings.sizing == "pyramid"
    return sizing.tiles(width, height) if is_tiled else [Tile(0, 0, width, height)]


def padded_tile(image: np.ndarray, tile: Tile, settings: Settings) -> np.ndarray:
    part = image[tile.top : tile.bottom, tile.left : tile.right]
    below, right = (-side % settings.size_multiple for side in part.shape[:2])
    return cv2.copyMakeBorder(part, 0, below, 0, right, cv2.BORDER_CONSTANT, value=settings.fill)


def _search(backend: Backend, image: np.ndarray, box: Sequence[int], threshold: float) -> Look:
    """What is seen in `image`, which is this `box` of the picture at some scale."""
    height, width = image.shape[:2]
    found, traces = [], []
    for tile in tiles_of(image, backend.settings):
        look = backend(padded_tile(image, tile, backend.settings), threshold)
        words, corner = look.words, np.array(tile[:2])
        found.append((tile, [word.moved(1.0, corner) for word in words] if corner.any() else words))
        traces += [] if look.traces is None else [look.traces + corner]
    corner = np.array(box[:2])
    back = (box[2:] - corner) / (width, height)
    words = [word.moved(back, corner) for word in merge_tiles(found, width, height)]
    return Look(words, np.concatenate(traces) * back + corner if traces else None)


def _look_closer(
    backend: Backend, picture: np.ndarray, wanted: np.ndarray, scale: float, threshold: float
) -> _Level:
    whole = np.array([0, 0, picture.shape[1], picture.shape[0]])
    left, top, right, bottom = box = wanted.clip(0, np.tile(whole[2:], 2)).astype(int).tolist()
    part = picture[top:bottom, left:right]
    image = resize(part, *sizing.scaled_size(right - left, bottom - top, scale))
    # The picture's own edge cuts no word.
    border = np.array([1, 1, -1, -1]) * np.where(box == whole, -np.inf, _BORDER / scale)
    level = _Level(scale, _search(backend, image, box, threshold).words, tuple(box + 2 * border))
    return level.select(_inside(level.quads, box + border))


def _pyramid(
    backend: Backend, picture: np.ndarray, threshold: float, size: int | None
) -> list[_Level]:
    height, width = picture.shape[:2]
    base = first_scale(backend.settings, width, height, size)
    levels, image, whole = [], picture, (0, 0, width, height)
    for scale in [base, *sizing.coarser_scales(width, height, base)]:
        image = resize(image, *sizing.scaled_size(width, height, scale))
        # Without a text map, doubtful words are the only sign of small print.
        wants_doubtful = scale == base and not backend.family.has_traces
        least = min(threshold, small_print.LEAST_SCORE) if wants_doubtful else threshold
        words, traces = _search(backend, image, whole, least)
        levels.append(_Level(scale, words))
        if scale != base or size:
            continue
        if traces is None:
            seen = levels[0].scoring(small_print.LEAST_SCORE).quads.clip(0, (width, height))
            looks = small_print.closer_looks(seen, base)
        else:
            looks = small_print.closer_looks_at_traces(traces, base)
        levels += [_look_closer(backend, picture, *look, threshold) for look in looks]
    return [level.scoring(threshold) for level in levels]


def _without_paragraphs(levels: list[_Level]) -> list[_Level]:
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
    return list(map(_Level.select, levels, np.split(is_word, np.cumsum(counts[:-1], dtype=int))))


def _merge_levels(levels: list[_Level]) -> list[TextInstance]:
    """Each word from the level that suits its size, and where two do, from the surer one."""
    sightings = []
    for view, level in enumerate(levels):
        quads = level.quads
        length, thickness = side_lengths(quads)
        wanted = np.ones(len(quads), dtype=bool)
        for finer in (other for other in levels if other.scale > level.scale):
            unsuited = (length * finer.scale < _SHORT_WORD) | (thickness * level.scale < _THINNEST)
            wanted &= ~(unsuited & _inside(quads, finer.searched))
        sightings += [Sighting(word, view) for word in level.select(wanted).words]
    return keep_best(sightings, [sighting.word.score for sighting in sightings], NESTED)


def find_words(
    backend: Backend, picture: np.ndarray, threshold: float, size: int | None = None
) -> list[TextInstance]:
    """An RGB picture's words, in no order. `size` sets its long side."""
    height, width = picture.shape[:2]
    settings = backend.settings
    if settings.sizing == "pyramid":
        levels = _pyramid(backend, picture, threshold, size)
        words = _merge_levels(_without_paragraphs(levels) if backend.family.has_traces else levels)
    else:
        scale = first_scale(settings, width, height, size)
        image = resize(picture, *sizing.scaled_size(width, height, scale))
        words = _search(backend, image, (0, 0, width, height), threshold).words
    if settings.shape == "quad":
        words = [replace(word, polygon=word.quad) for word in words]
    return finish(words, width, height)

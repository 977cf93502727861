"""Searching a whole picture: the scales that it needs, tile by tile, merged and put in order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..decoding.finish import finish
from ..decoding.instance import TextInstance
from ..decoding.lines import group_lines
from ..decoding.order import in_reading_order
from ..geometry.quads import side_lengths
from . import sizing
from .merging import Sighting, keep_best, merge_tiles
from .settings import Backend
from .sizing import Tile

# A tile gets a second, closer look if it shows a few thin words, even doubtful ones.
_SMALL_PRINT = 11.0
_SMALL_PRINT_WORDS = 4
_SMALL_PRINT_SCORE = 0.25

# In pixels of a level: shorter words are this level's alone, and longer ones are doubtful here.
_OWN_LENGTH = 240.0
_LONGEST = 400.0
_THINNEST = 10.0  # below this, a coarse level takes whole lines for words


def resize(image: np.ndarray, width: int, height: int) -> np.ndarray:
    # Halving bilinearly averages four pixels, and is much quicker than OpenCV's general averaging.
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    return image if image.shape[:2] == (height, width) else cv2.resize(image, (width, height))


@dataclass
class _Level:
    """What was found at one scale. Words and tiles are in the picture's own pixels."""

    scale: float
    words: list[TextInstance]
    searched: np.ndarray  # (T, 4)

    @property
    def quads(self) -> np.ndarray:
        return np.reshape([word.quad for word in self.words], (-1, 4, 2))


@dataclass
class _Search:
    backend: Backend
    width: int
    height: int

    def level(
        self, image: np.ndarray, scale: float, threshold: float, tiles: Sequence[Tile]
    ) -> _Level:
        """Search these tiles of `image`, which is the picture at `scale`."""
        height, width = image.shape[:2]
        found = [(tile, self._tile(image, tile, threshold)) for tile in tiles]
        back = np.array([self.width / width, self.height / height])
        words = [word.moved(back) for word in merge_tiles(found, width, height)]
        return _Level(scale, words, np.reshape(tiles, (-1, 4)) * np.tile(back, 2))

    def _tile(self, image: np.ndarray, tile: Tile, threshold: float) -> list[TextInstance]:
        settings = self.backend.settings
        part = image[tile.top : tile.bottom, tile.left : tile.right]
        below, right = (-side % settings.size_multiple for side in part.shape[:2])
        part = cv2.copyMakeBorder(
            part, 0, below, 0, right, cv2.BORDER_CONSTANT, value=settings.fill
        )
        words = self.backend(part, threshold)
        corner = np.array(tile[:2])
        return [word.moved(1.0, corner) for word in words] if corner.any() else words

    def size_at(self, scale: float) -> tuple[int, int]:
        return sizing.scaled_size(self.width, self.height, scale)

    def pyramid(self, picture: np.ndarray, threshold: float, size: int | None) -> list[_Level]:
        """Levels from fine to coarse."""
        width, height = self.width, self.height
        base = size / max(width, height) if size else sizing.base_scale(width, height)
        finer = None if size else sizing.finer_scale(base)
        levels, image = [], picture
        for scale in [base, *sizing.coarser_scales(width, height, base)]:
            image = resize(image, *self.size_at(scale))
            least = min(threshold, _SMALL_PRINT_SCORE) if finer and scale == base else threshold
            levels.append(self.level(image, scale, least, sizing.tiles(*self.size_at(scale))))
        if finer:
            tiles = self._with_small_print(levels[0], finer)
            levels[0].words = [word for word in levels[0].words if word.score >= threshold]
            if tiles:
                image = resize(picture, *self.size_at(finer))
                levels.insert(0, self.level(image, finer, threshold, tiles))
        return levels

    def _with_small_print(self, level: _Level, scale: float) -> list[Tile]:
        """The tiles at the finer `scale` that hold what looked like small print in `level`."""
        quads, scores = level.quads, np.array([word.score for word in level.words])
        small = (side_lengths(quads)[1] * level.scale < _SMALL_PRINT) & (
            scores >= _SMALL_PRINT_SCORE
        )
        tiles = sizing.tiles(*self.size_at(scale))
        counts = _inside(quads[small].mean(axis=1, keepdims=True) * scale, np.array(tiles)).sum(0)
        return [tile for tile, n in zip(tiles, counts, strict=True) if n >= _SMALL_PRINT_WORDS]


def _inside(points: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(N, T): whether all of each row of (N, K, 2) points is in each of (T, 4) boxes."""
    low, high = points.min(axis=1)[:, None], points.max(axis=1)[:, None]
    return ((low >= boxes[:, :2]) & (high <= boxes[:, 2:])).all(axis=2)


def _merge_levels(levels: list[_Level], size: tuple[int, int]) -> list[TextInstance]:
    """Each word from the level that suits its size, and where two do, from the surer one."""
    sightings, ranks = [], []
    for index, level in enumerate(levels):
        length, thickness = side_lengths(level.quads)
        wanted = np.ones(len(length), dtype=bool)
        if index:
            finer = levels[index - 1]
            unsuited = (length * finer.scale < _OWN_LENGTH) | (thickness * level.scale < _THINNEST)
            wanted = ~(unsuited & _inside(level.quads.clip(0, size), finer.searched).any(axis=1))
        for row in np.flatnonzero(wanted):
            sightings.append(Sighting(level.words[row], index))
            ranks.append(level.words[row].score)
    return keep_best(sightings, ranks)


def find_lines(
    backend: Backend, picture: np.ndarray, threshold: float, size: int | None = None
) -> list[list[TextInstance]]:
    """An RGB picture's words, line by line in reading order. `size` sets its long side."""
    height, width = picture.shape[:2]
    settings, search = backend.settings, _Search(backend, width, height)
    if settings.sizing == "pyramid":
        words = _merge_levels(search.pyramid(picture, threshold, size), (width, height))
    else:
        sides = (size, size) if size else (settings.short_side, settings.max_side)
        scale = sizing.short_side_scale(width, height, *sides)
        image = resize(picture, *search.size_at(scale))
        words = search.level(image, scale, threshold, [Tile(0, 0, *search.size_at(scale))]).words
    if settings.shape == "quad":
        words = [replace(word, polygon=word.quad) for word in words]
    return in_reading_order(group_lines(finish(words, width, height)))

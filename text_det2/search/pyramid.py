"""Searching a whole picture: the scales that it needs, tile by tile, merged."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..families import Look
from ..families.backend import Backend, Settings
from ..geometry.finish import finish
from ..geometry.instance import TextInstance
from . import sizing, small_print
from .levels import Level, inside, merge_levels, without_paragraphs
from .merging import merge_tiles
from .sizing import Tile

_USUAL_SHORT_SIDE = 720
_BORDER = 16.0  # in pixels of a closer look: words that reach into it may be cut


def resize(image: np.ndarray, width: int, height: int) -> np.ndarray:
    # Halving bilinearly averages four pixels, and is much quicker than OpenCV's general averaging.
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    return image if image.shape[:2] == (height, width) else cv2.resize(image, (width, height))


def first_scale(backend: Backend, width: int, height: int, size: int | None) -> float:
    """The scale at which the whole of a picture is searched first. `size` sets its long side."""
    if size:
        return size / max(width, height)
    if (settings := backend.settings).sizing == "pyramid":
        # Only traces would show that a long screenshot has been reduced too far.
        least = 0 if backend.family.has_traces else min(1, _USUAL_SHORT_SIDE / min(width, height))
        return max(sizing.first_scale(width, height, settings.most_enlarged), least)
    # As Detectron2's `ResizeShortestEdge` would choose.
    return min(settings.short_side / min(width, height), settings.max_side / max(width, height))


def padded_tiles(image: np.ndarray, settings: Settings) -> Iterator[tuple[Tile, np.ndarray]]:
    height, width = image.shape[:2]
    is_tiled = settings.sizing == "pyramid"
    for tile in sizing.tiles(width, height) if is_tiled else [Tile(0, 0, width, height)]:
        part = image[tile.top : tile.bottom, tile.left : tile.right]
        below, right = (-side % settings.size_multiple for side in part.shape[:2])
        border = 0, below, 0, right, cv2.BORDER_CONSTANT
        yield tile, cv2.copyMakeBorder(part, *border, value=settings.fill)


def _search(backend: Backend, image: np.ndarray, box: Sequence[int], threshold: float) -> Look:
    """What is seen in `image`, which is this `box` of the picture at some scale."""
    height, width = image.shape[:2]
    found, traces = [], []
    for tile, part in padded_tiles(image, backend.settings):
        look = backend(part, threshold)
        words, corner = look.words, np.array(tile[:2])
        found.append((tile, [word.moved(1.0, corner) for word in words] if corner.any() else words))
        traces += [] if look.traces is None else [look.traces + corner]
    corner = np.array(box[:2])
    back = (box[2:] - corner) / (width, height)
    words = [word.moved(back, corner) for word in merge_tiles(found, width, height)]
    return Look(words, np.concatenate(traces) * back + corner if traces else None)


def _look_closer(
    backend: Backend, picture: np.ndarray, wanted: np.ndarray, scale: float, threshold: float
) -> Level:
    whole = np.array([0, 0, picture.shape[1], picture.shape[0]])
    left, top, right, bottom = box = wanted.clip(0, np.tile(whole[2:], 2)).astype(int).tolist()
    part = picture[top:bottom, left:right]
    image = resize(part, *sizing.scaled_size(right - left, bottom - top, scale))
    # The picture's own edge cuts no word.
    border = np.array([1, 1, -1, -1]) * np.where(box == whole, -np.inf, _BORDER / scale)
    level = Level(scale, _search(backend, image, box, threshold).words, tuple(box + 2 * border))
    return level.select(inside(level.quads, box + border))


def _pyramid(
    backend: Backend, picture: np.ndarray, threshold: float, size: int | None
) -> list[Level]:
    height, width = picture.shape[:2]
    base = first_scale(backend, width, height, size)
    levels, image, whole = [], picture, (0, 0, width, height)
    for scale in [base, *sizing.coarser_scales(width, height, base)]:
        image = resize(image, *sizing.scaled_size(width, height, scale))
        # Without a text map, doubtful words are the only sign of small print.
        wants_doubtful = scale == base and not backend.family.has_traces
        least = min(threshold, small_print.LEAST_SCORE) if wants_doubtful else threshold
        words, traces = _search(backend, image, whole, least)
        levels.append(Level(scale, words))
        if scale != base or size:
            continue
        if traces is None:
            seen = levels[0].scoring(small_print.LEAST_SCORE).quads.clip(0, (width, height))
            looks = small_print.closer_looks(seen, base)
        else:
            looks = small_print.closer_looks_at_traces(traces, levels[0].quads, base)
        levels += [_look_closer(backend, picture, *look, threshold) for look in looks]
    return [level.scoring(threshold) for level in levels]


def find_words(
    backend: Backend, picture: np.ndarray, threshold: float, size: int | None = None
) -> list[TextInstance]:
    """An RGB picture's words, in no order. `size` sets its long side."""
    height, width = picture.shape[:2]
    settings = backend.settings
    if settings.sizing == "pyramid":
        levels = _pyramid(backend, picture, threshold, size)
        words = merge_levels(without_paragraphs(levels) if backend.family.has_traces else levels)
    else:
        scale = first_scale(backend, width, height, size)
        image = resize(picture, *sizing.scaled_size(width, height, scale))
        words = _search(backend, image, (0, 0, width, height), threshold).words
    if settings.shape == "quad":
        words = [replace(word, polygon=word.quad) for word in words]
    return finish(words, width, height)

"""Signs and loose lettering, at any angle and in perspective, on a background."""

import numpy as np
import shapely

from ..formats.records import Region
from ..geometry.polygons import bounding_box
from . import clutter
from .chance import Rng, any_colour, log_uniform, pick
from .finishes import draw_lettering
from .fonts import Fonts
from .layers import footprint, paint, project, random_placement
from .signs import make_banner, make_sign

_SMALLEST_SIZE = 8  # pixels to the em, which makes capitals about 6 tall
_SIGN_SIZES, _BANNER_SIZES = (_SMALLEST_SIZE, 80), (11, 30)
_LARGEST_DRAWN = 160  # larger letters are drawn at this size and enlarged


def _add_clutter(rng: Rng, image: np.ndarray) -> None:
    for _ in range(rng.integers(4)):
        ink = pick(rng, clutter.OUTDOORS)(
            rng, int(rng.integers(60, 300)), int(log_uniform(rng, 14, 160))
        )
        centre = rng.random(2) * image.shape[1::-1]
        matrix = random_placement(rng, ink.shape, 1.0, rng.normal(0, 0.2), centre)
        paint(image, ink, matrix, any_colour(rng), rng.uniform(0.5, 1))


def _stretched(matrix: np.ndarray, angle: float, factor: float) -> np.ndarray:
    along = np.array([np.cos(angle), np.sin(angle), 0])
    return (np.eye(3) + (factor - 1) * np.outer(along, along)) @ matrix


def draw_scene(rng: Rng, image: np.ndarray, fonts: Fonts, long_lines: bool = False) -> list[Region]:
    """Add clutter and text to `image`, and return the words. All lie wholly inside it."""
    _add_clutter(rng, image)
    extent = np.array(image.shape[1::-1])
    words: list[Region] = []
    taken = shapely.Polygon()
    make, size_range = (make_banner, _BANNER_SIZES) if long_lines else (make_sign, _SIGN_SIZES)
    sizes = [log_uniform(rng, *size_range) for _ in range(rng.integers(4, 14))]
    if rng.random() < 0.3 and not long_lines:
        sizes.append(log_uniform(rng, 80, max(81, extent.min())))
    for size in sorted(sizes, reverse=True):
        drawn = int(min(size, _LARGEST_DRAWN))
        if (lettering := make(rng, fonts, drawn)) is None:
            continue
        angle = rng.uniform(-np.pi / 2, np.pi / 2) if rng.random() < 0.35 else rng.normal(0, 0.1)
        matrix = random_placement(rng, lettering.ink.shape, size / drawn, angle, np.zeros(2))
        if drawn > 1.5 * _SMALLEST_SIZE and rng.random() < 0.35:  # condensed or wide
            matrix = _stretched(matrix, angle, log_uniform(rng, 0.6, 1.4))
        low, high = bounding_box(footprint(lettering.ink, matrix)).reshape(2, 2)
        shrink = min(1.0, (extent / (high - low)).min())
        if shrink * size < max(0.6 * drawn, _SMALLEST_SIZE):  # a warp cannot reduce further cleanly
            continue
        for _ in range(6):
            x, y = rng.random(2) * (extent - shrink * (high - low)) - shrink * low
            placed = np.array([[shrink, 0, x], [0, shrink, y], [0, 0, 1]]) @ matrix
            frame = shapely.Polygon(footprint(lettering.ink, placed))
            if not frame.intersects(taken):
                draw_lettering(rng, image, lettering, placed, drawn)
                words += [
                    Region(project(word.polygon, placed), word.text) for word in lettering.words
                ]
                taken = taken | frame
                break
    return words

"""How lettering is made: painted, outlined, raised, stamped, lit or worn."""

from collections.abc import Callable

import cv2
import numpy as np

from ..geometry.polygons import bounding_box
from .backgrounds import clouds
from .chance import Colour, Rng, any_colour, colour_against, pick
from .layers import footprint, paint, shift
from .lettering import Lettering

_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
_SMALLEST_ORNATE = 16  # pixels to the em: smaller letters would become unreadable


def _thickened(ink: np.ndarray, by: float) -> np.ndarray:
    width = 2 * int(1 + by) + 1
    return cv2.dilate(ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width)))


def _worn(rng: Rng, ink: np.ndarray, size: int) -> np.ndarray:
    height, width = ink.shape
    flakes = clouds(rng, width, height, int(rng.integers(15, 80)))
    return ink * (flakes > rng.uniform(0.15, 0.35))


def _dotted(rng: Rng, ink: np.ndarray, size: int) -> np.ndarray:
    """As on a display of lamps."""
    pitch = max(3, round(size / rng.uniform(8, 16)))
    y, x = np.ogrid[: ink.shape[0], : ink.shape[1]]
    return _thickened(ink, 0) * ((y % pitch >= pitch / 4) & (x % pitch >= pitch / 4))


def _hollow(rng: Rng, ink: np.ndarray, size: int) -> np.ndarray:
    return cv2.subtract(_thickened(ink, size * rng.uniform(0.01, 0.04)), ink)


_TEXTURES: tuple[Callable[[Rng, np.ndarray, int], np.ndarray], ...] = (_worn, _dotted, _hollow)


def _plate(lettering: Lettering) -> np.ndarray:
    if not lettering.is_round:
        return np.full_like(lettering.ink, 255)
    radius = len(lettering.ink) // 2
    return cv2.circle(np.zeros_like(lettering.ink), (radius, radius), radius, _WHITE, cv2.FILLED)


def _emboss(rng: Rng, image: np.ndarray, ink: np.ndarray, matrix: np.ndarray, size: int) -> None:
    """Letters of the ground's own colour, seen by their lit and shaded edges."""
    turn = rng.uniform(0, 2 * np.pi)
    x, y = max(1.0, size * rng.uniform(0.02, 0.05)) * np.array([np.cos(turn), np.sin(turn)])
    for colour, sign in ((_BLACK, 1), (_WHITE, -1)):
        edges = cv2.subtract(
            cv2.warpAffine(ink, shift(sign * x, sign * y)[:2], ink.shape[::-1]), ink
        )
        paint(image, edges, matrix, colour, rng.uniform(0.45, 0.8))


def _behind(rng: Rng, image: np.ndarray, ink: np.ndarray, matrix: np.ndarray, size: int) -> None:
    """By chance, a shadow, the sides of raised letters, or a glow."""
    kind, offset = rng.random(), rng.uniform(-0.07, 0.07, 2) * size
    if kind < 0.12:
        shadow = cv2.GaussianBlur(ink, (0, 0), 0.3 + rng.uniform(0, 0.04) * size)
        paint(image, shadow, matrix @ shift(*offset), _BLACK, 0.7)
    elif kind < 0.2:
        side = any_colour(rng)
        for depth in (1.5, 1.0, 0.5):
            paint(image, ink, matrix @ shift(*depth * offset), side)
    elif kind < 0.25:
        paint(image, cv2.blur(_thickened(ink, 0), (size // 4, size // 4)), matrix, any_colour(rng))


def draw_lettering(
    rng: Rng, image: np.ndarray, lettering: Lettering, matrix: np.ndarray, size: int
) -> None:
    """Paint lettering of `size` pixels to the em, in a finish that can be read on its ground."""
    ink, is_large = lettering.ink, size > _SMALLEST_ORNATE
    left, top, right, bottom = bounding_box(footprint(ink, matrix)).clip(0).astype(int)
    mean, spread = cv2.meanStdDev(image[top : bottom + 1, left : right + 1])
    ground: Colour = tuple(mean.ravel().astype(int).tolist())
    is_busy = bool(spread.mean() > 35)
    if rng.random() < (0.75 if is_busy or lettering.is_round else 0.25):
        ground, is_busy = any_colour(rng), False
        paint(image, _plate(lettering), matrix, ground)
    if is_large and not is_busy and rng.random() < 0.07:
        _emboss(rng, image, ink, matrix, size)
        return
    contrast = 90 if is_busy else rng.uniform(30, 90)
    colour = colour_against(rng, ground, contrast)
    _behind(rng, image, ink, matrix, size)
    if is_large and rng.random() < (0.7 if is_busy else 0.15):
        outline = _thickened(ink, size * rng.uniform(0, 0.04))
        paint(image, outline, matrix, colour_against(rng, colour, 90))
    elif is_large and not is_busy and rng.random() < 0.18:
        ink = pick(rng, _TEXTURES)(rng, ink, size)
    paint(image, ink, matrix, colour, rng.uniform(0.85, 1))
    if rng.random() < 0.15:
        patches = clouds(rng, ink.shape[1], ink.shape[0], int(rng.integers(2, 7))) > 0.5
        paint(image, ink * patches, matrix, colour_against(rng, ground, contrast))

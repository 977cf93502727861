"""Signs and loose lettering, at any angle and in perspective, on a background."""

from dataclasses import replace

import cv2
import numpy as np
import shapely

from ..formats.records import Region
from ..geometry.polygons import bounding_box
from ..geometry.quads import box_corners
from . import clutter
from .chance import Colour, Rng, any_colour, colour_against, log_uniform, pick
from .fonts import Fonts
from .lettering import Lettering, Pen, on_arc, on_wave, set_lines

_SMALLEST_SIZE = 8  # pixels to the em, which makes capitals about 6 tall
_LARGEST_DRAWN = 160  # larger letters are drawn at this size and enlarged


def random_placement(
    rng: Rng, shape: tuple[int, ...], scale: float, angle: float, centre: np.ndarray
) -> np.ndarray:
    """A (3, 3) map that scales, shears, tilts and turns a layer, and moves it to `centre`."""
    height, width = shape[:2]
    cos, sin = np.cos(angle), np.sin(angle)
    shear_x, shear_y, tilt = rng.normal(0, (0.12, 0.15, 0.25)).clip(-0.5, 0.5) * (
        rng.random() < 0.6
    )
    centred = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])
    leaning = np.array([[1, shear_x, 0], [shear_y, 1, 0], [tilt / width, 0, 1]])
    turned = np.array(
        [[cos * scale, -sin * scale, centre[0]], [sin * scale, cos * scale, centre[1]], [0, 0, 1]]
    )
    return turned @ leaning @ centred


def project(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(points[None].astype(np.float64), matrix)[0]


def warp_layer(layer: np.ndarray, matrix: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """`project` for pixels. OpenCV puts their centres at whole coordinates, labels at + 0.5."""
    half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    return cv2.warpPerspective(layer, np.linalg.inv(half) @ matrix @ half, size)


def _frame_of(ink: np.ndarray) -> np.ndarray:
    return box_corners(np.array([0, 0, ink.shape[1], ink.shape[0]]))


def _paint(
    image: np.ndarray, ink: np.ndarray, matrix: np.ndarray, colour: Colour, opacity: float = 1.0
) -> None:
    box = bounding_box(project(_frame_of(ink), matrix))
    left, top, right, bottom = (
        (box + np.array([0, 0, 1, 1])).clip(0, np.tile(image.shape[1::-1], 2)).astype(int)
    )
    if right > left and bottom > top:
        shift = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]])
        alpha = warp_layer(ink, shift @ matrix, (right - left, bottom - top)) * np.float32(
            opacity / 255
        )
        part = image[top:bottom, left:right]
        part[:] = cv2.blendLinear(np.full_like(part, colour), part, alpha, 1 - alpha)


def _decoy(rng: Rng, size: int) -> Lettering:
    """An ornament in a word's place, so that a plate or an arc is no sign of text."""
    ink = pick(rng, clutter.IN_ROWS)(rng, int(size * rng.uniform(3, 9)), size)
    row = Lettering(np.pad(ink, size // 3), [])
    return on_arc(row, rng.uniform(0.6, 3) * pick(rng, (1, -1))) if rng.random() < 0.3 else row


def _lettering(rng: Rng, fonts: Fonts, size: int) -> Lettering | None:
    if rng.random() < 0.12:
        return _decoy(rng, size)
    script, font = fonts.choose(rng)
    tracking = log_uniform(rng, 0.04, 0.9) if rng.random() < 0.3 else 0.0
    pen = Pen(script, font, size, rng.random() < 0.55, tracking)
    form = rng.choice(["straight", "arc", "wave", "stacked"], p=[0.64, 0.27, 0.04, 0.05])
    if form == "stacked" and not script.needs_shaping:
        pen = replace(pen, stacked=True, capitals=True, tracking=min(tracking, 0.2))
    most = 1 if pen.stacked or not script.has_spaces else 4 if size < 50 else 2
    count = pick(rng, (1, 1, 2, 2, 3, 4)) if form == "straight" else 1
    lines = [line for _ in range(count) if (line := pen.words(rng, int(rng.integers(most)) + 1))]
    if not lines:
        return None
    space, leading = pen.space * rng.uniform(0.9, 1.8), size * rng.uniform(0.08, 0.6)
    lettering = set_lines(lines, space, leading, int(size * rng.uniform(0.2, 0.6)) + 2)
    if form == "arc":
        return on_arc(lettering, rng.uniform(0.6, 3.8) * pick(rng, (1, 1, -1)))
    if form == "wave":
        return on_wave(lettering, rng.uniform(0.7, 1.3), rng.uniform(0, 2 * np.pi))
    return lettering


def _draw(rng: Rng, image: np.ndarray, ink: np.ndarray, matrix: np.ndarray, size: int) -> None:
    """Lettering with, by chance, a plate behind it, a shadow and an outline."""
    left, top, right, bottom = bounding_box(project(_frame_of(ink), matrix)).clip(0).astype(int)
    mean, spread = cv2.meanStdDev(image[top : bottom + 1, left : right + 1])
    ground: Colour = tuple(mean.ravel().astype(int).tolist())
    is_busy = bool(spread.mean() > 35)
    if rng.random() < (0.75 if is_busy else 0.25):
        ground, is_busy = any_colour(rng), False
        _paint(image, np.full_like(ink, 255), matrix, ground)
    colour = colour_against(rng, ground, 90 if is_busy else rng.uniform(30, 90))
    if rng.random() < 0.15:
        offset = np.eye(3)
        offset[:2, 2] = rng.uniform(-0.07, 0.07, 2) * size
        shadow = cv2.GaussianBlur(ink, (0, 0), 0.3 + rng.uniform(0, 0.04) * size)
        _paint(image, shadow, matrix @ offset, (0, 0, 0), 0.7)
    if size > 16 and rng.random() < (0.7 if is_busy else 0.15):
        width = 2 * int(1 + size * rng.uniform(0, 0.04)) + 1
        outline = cv2.dilate(ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width)))
        _paint(image, outline, matrix, colour_against(rng, colour, 90))
    _paint(image, ink, matrix, colour, rng.uniform(0.85, 1))


def _add_clutter(rng: Rng, image: np.ndarray) -> None:
    for _ in range(rng.integers(4)):
        ink = pick(rng, clutter.OUTDOORS)(
            rng, int(rng.integers(60, 300)), int(log_uniform(rng, 14, 160))
        )
        centre = rng.random(2) * image.shape[1::-1]
        matrix = random_placement(rng, ink.shape, 1.0, rng.normal(0, 0.2), centre)
        _paint(image, ink, matrix, any_colour(rng), rng.uniform(0.5, 1))


def draw_scene(rng: Rng, image: np.ndarray, fonts: Fonts) -> list[Region]:
    """Add clutter and text to `image`, and return the words. All lie wholly inside it."""
    _add_clutter(rng, image)
    extent = np.array(image.shape[1::-1])
    words: list[Region] = []
    taken = shapely.Polygon()
    sizes = [log_uniform(rng, _SMALLEST_SIZE, 80) for _ in range(rng.integers(4, 14))]
    if rng.random() < 0.3:
        sizes.append(log_uniform(rng, 80, max(81, extent.min())))
    for size in sorted(sizes, reverse=True):
        drawn = int(min(size, _LARGEST_DRAWN))
        if (lettering := _lettering(rng, fonts, drawn)) is None:
            continue
        angle = rng.uniform(-np.pi / 2, np.pi / 2) if rng.random() < 0.35 else rng.normal(0, 0.1)
        matrix = random_placement(rng, lettering.ink.shape, size / drawn, angle, np.zeros(2))
        low, high = bounding_box(project(_frame_of(lettering.ink), matrix)).reshape(2, 2)
        shrink = min(1.0, (extent / (high - low)).min())
        if shrink * size < max(0.6 * drawn, _SMALLEST_SIZE):  # a warp cannot reduce further cleanly
            continue
        for _ in range(6):
            x, y = rng.random(2) * (extent - shrink * (high - low)) - shrink * low
            placed = np.array([[shrink, 0, x], [0, shrink, y], [0, 0, 1]]) @ matrix
            frame = shapely.Polygon(project(_frame_of(lettering.ink), placed))
            if not frame.intersects(taken):
                _draw(rng, image, lettering.ink, placed, drawn)
                words += [
                    Region(project(word.polygon, placed), word.text) for word in lettering.words
                ]
                taken = taken | frame
                break
    return words

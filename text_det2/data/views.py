"""Random views of a picture. The whole change of view is one affine map."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from ..families.pan.text_map import SHORT_ASPECT
from ..geometry.frames import from_frame
from ..geometry.polygons import bounding_box
from ..geometry.quads import box_corners, quad_of, side_lengths

_SMALLEST_TARGET = 9.0  # pixels: the word that a crop is placed on stays at least this tall
_MAX_STRETCH = 1.15
_FAVOURED_ASPECTS = (6, 24)  # between these, a word's chance grows with its length


@dataclass(frozen=True)
class View:
    matrix: np.ndarray  # (2, 3), from the picture's coordinates to the view's
    width: int
    height: int

    def of_points(self, points: np.ndarray) -> np.ndarray:
        return from_frame(points, self.matrix)

    def of_image(self, image: np.ndarray, fill: Any, whole: Sequence[int] = ()) -> np.ndarray:
        """`whole` is the picture's width and height, if `image` is a reduced copy of it."""
        linear = self.matrix[:, :2] * (np.divide(whole, image.shape[1::-1]) if whole else 1)
        # A warp only samples, so a strong reduction is done first, by averaging.
        while np.linalg.norm(linear, ord=2) < 0.6 and min(image.shape[:2]) >= 2:
            size = np.array(image.shape[1::-1])
            image = cv2.resize(image, tuple(size // 2))  # halving bilinearly averages four pixels
            linear = linear * (size / (size // 2))
        return self._warped(image, linear, fill, cv2.INTER_LINEAR)

    def of_labels(self, labels: np.ndarray, fill: int) -> np.ndarray:
        """Of an (H, W) map of classes, which may not be averaged."""
        return self._warped(labels, self.matrix[:, :2], fill, cv2.INTER_NEAREST)

    def _warped(self, image: np.ndarray, linear: np.ndarray, fill: Any, flags: int) -> np.ndarray:
        # OpenCV puts a pixel's centre at whole coordinates, and labels put it at + 0.5.
        shift = self.matrix[:, 2] + linear.sum(axis=1) / 2 - 0.5
        matrix, size = np.column_stack([linear, shift]), (self.width, self.height)
        border = np.asarray(fill, float).tolist()
        return cv2.warpAffine(image, matrix, size, flags=flags, borderValue=border)


def random_turn(rotations: Sequence[Sequence[float]], rng: np.random.Generator) -> np.ndarray:
    """A (2, 2) rotation, from pairs of a probability and a largest angle in degrees."""
    draw, angle = rng.random(), 0.0
    for probability, largest in rotations:
        if 0 <= draw < probability:
            angle = np.radians(rng.uniform(-largest, largest))
        draw -= probability
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def random_shear(largest: float, rng: np.random.Generator) -> np.ndarray:
    """A (2, 2) map that, one time in three, makes level lines climb while uprights stay upright.

    So a sign looks from one side.
    """
    slope = rng.uniform(-largest, largest) if largest and rng.random() < 1 / 3 else 0.0
    return np.array([[1, 0], [slope, 1]]) / [np.hypot(1, slope), 1]


def _extent(width: int, height: int, linear: np.ndarray) -> np.ndarray:
    return bounding_box(box_corners(np.array([0, 0, width, height])) @ linear.T)


def whole_view(width: int, height: int, scale: float, turn: np.ndarray) -> View:
    """The whole picture, scaled and turned."""
    low, high = _extent(width, height, scale * turn).reshape(2, 2)
    view_width, view_height = np.maximum(1, np.round(high - low)).astype(int).tolist()
    return View(np.column_stack([scale * turn, -low]), view_width, view_height)


def random_word(quads: np.ndarray, rng: np.random.Generator) -> int:
    """Which of (N, 4, 2) words to place a crop on.

    Few crops hold a long one whole by chance, and a letter or two are the hardest to find.
    """
    lengths, thicknesses = side_lengths(quads)
    aspects = lengths / thicknesses.clip(min=1)
    weights = aspects.clip(*_FAVOURED_ASPECTS) ** 2 * np.where(aspects < SHORT_ASPECT, 2.5, 1)
    return int(rng.choice(len(quads), p=weights / weights.sum()))


def crop_view(
    width: int,
    height: int,
    word: np.ndarray | None,
    crop_size: Sequence[int],
    scale_range: Sequence[float],
    turn: np.ndarray,
    rng: np.random.Generator,
) -> View:
    """A crop that holds `word`, or lies anywhere if there is none."""
    crop = np.array(crop_size[::-1], dtype=np.float64)
    stretch = _MAX_STRETCH ** rng.uniform(-1, 1)
    linear = turn * [stretch, 1 / stretch]
    scale = np.exp(rng.uniform(*np.log(scale_range)))
    if word is not None:
        thickness = float(side_lengths(quad_of(word))[1])
        scale = max(scale, min(_SMALLEST_TARGET / max(thickness, 1.0), scale_range[1]))
        fitting = (crop / np.maximum(np.ptp(word @ linear.T, axis=0), 1.0)).min()
        # A line too long to fit at a legible size is cut instead.
        legible = min(scale, _SMALLEST_TARGET / max(thickness, 1.0))
        scale = max(min(scale, fitting * rng.uniform(0.7, 1.0)), legible)
    linear = linear * scale

    # The range of the crop's top-left corner: on the picture, or around it if that is smaller.
    low, high = _extent(width, height, linear).reshape(2, 2)
    first, last = np.minimum(low, high - crop), np.maximum(low, high - crop)
    if word is None:
        corner = (linear @ (rng.random(2) * (width, height)) - crop / 2).clip(first, last)
    else:
        word_low, word_high = bounding_box(word @ linear.T).reshape(2, 2)
        ends = np.sort([word_high - crop, word_low], axis=0)
        first, last = (end.clip(*ends) for end in (first, last))
        corner = first + (last - first) * rng.random(2)
    return View(np.column_stack([linear, -corner]), crop_size[1], crop_size[0])

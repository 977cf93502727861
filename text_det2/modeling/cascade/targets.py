"""What each of the cascade's networks should give for a window, drawn from the labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from detectron2.structures import polygons_to_bitmask

from ...families.cascade.maps import STRIDE, to_log_height
from ...geometry.centre_lines import CentreLine, centre_line, path_length, resample
from ...geometry.polygons import bounding_box, signed_area
from ...geometry.quads import box_corners
from ...geometry.windows import FRACTION_BITS, Window, fixed_point

_SMALL_TEXT = 24.0  # larger text has more cells, so each of them weighs less


@dataclass(frozen=True)
class Word:
    polygon: np.ndarray
    text: str | None = None

    @cached_property
    def line(self) -> CentreLine:
        return centre_line(self.polygon)


class Targets(NamedTuple):
    """Each is (H / 4, W / 4)."""

    shares: np.ndarray  # of each cell that is text, or line
    log_heights: np.ndarray  # NaN away from text
    weights: np.ndarray

    def as_maps(self) -> np.ndarray:
        """The (2, H / 4, W / 4) maps of a network that makes no mistake."""
        heights = self.log_heights
        return np.stack([self.shares * ~np.isnan(heights), np.nan_to_num(heights)])


class InstanceTarget(NamedTuple):
    shares: np.ndarray  # (H / 4, W / 4), of each cell that is inside the word
    area: np.float32  # of the whole word, in cells, even if the window cuts it


def _reduced(mask: np.ndarray) -> np.ndarray:
    cells = cv2.resize(mask, None, fx=1 / STRIDE, fy=1 / STRIDE, interpolation=cv2.INTER_AREA)
    return cells / np.float32(255)


def _stroke(canvas: np.ndarray, points: np.ndarray, width: float, value: float) -> None:
    # OpenCV's strokes come out a pixel wider than it is told.
    thickness = max(1, round(width - 1))
    cv2.polylines(canvas, [fixed_point(points)], False, (value,), thickness, shift=FRACTION_BITS)


def _fill(canvas: np.ndarray, polygon: np.ndarray, spread: float, value: float) -> None:
    cv2.fillPoly(canvas, [fixed_point(polygon)], (value,), shift=FRACTION_BITS)
    _stroke(canvas, np.r_[polygon, polygon[:1]], 2 * spread, value)


@dataclass(frozen=True)
class Painter:
    """See the keys of `MODEL.CASCADE.TARGETS` for the fields. Lengths are in text heights."""

    dilation: float
    line_width: float
    line_end_gap: float
    least_characters: int
    text_weight: float
    width_noise: Sequence[float]
    end_noise: Sequence[float]
    broken_lines: float
    negative_lines: float

    def has_line(self, word: Word) -> bool:
        return word.text is None or len(word.text) >= self.least_characters

    def spine(self, word: Word) -> np.ndarray:
        """The path of a word's centre line. A stroke along it has round ends beyond the path's."""
        points, height = word.line
        trim = (self.line_end_gap + self.line_width / 2) * height / path_length(points)
        return resample(points, len(points), (min(trim, 0.49), max(1 - trim, 0.51)))

    def blocks(self, words: Sequence[Word], dont_care: np.ndarray, window: Window) -> Targets:
        """The union of the dilated words."""
        mask, seen = np.zeros(window.shape, np.uint8), _seen(words, window)
        for word in seen:
            spread = self.dilation * word.line.thickness * window.scale
            _fill(mask, window.of_points(word.polygon), spread, 255)
        return Targets(_reduced(mask), *self._heights_and_weights(seen, dont_care, window))

    def lines(self, words: Sequence[Word], dont_care: np.ndarray, window: Window) -> Targets:
        mask, seen = np.zeros(window.shape, np.uint8), _seen(words, window)
        for word in filter(self.has_line, seen):
            width = self.line_width * word.line.thickness * window.scale
            _stroke(mask, window.of_points(self.spine(word)), width, 255)
        rest = self._heights_and_weights(seen, dont_care, window, ends=self.text_weight > 1)
        return Targets(_reduced(mask), *rest)

    def _heights_and_weights(
        self, words: list[Word], dont_care: np.ndarray, window: Window, ends: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        shape = np.floor_divide(window.shape, STRIDE)
        heights, weights = np.full(shape, np.nan, np.float32), np.ones(shape, np.float32)
        for corners in box_corners(dont_care):
            _fill(weights, window.of_points(corners) / STRIDE, 1.0, 0.0)
        for word in sorted(words, key=lambda word: -word.line.thickness):
            height = max(word.line.thickness * window.scale, 1.0)
            polygon, spread = window.of_points(word.polygon) / STRIDE, self.dilation * height
            weight = 1 + (self.text_weight - 1) * min(1.0, _SMALL_TEXT / height)
            _fill(heights, polygon, spread / STRIDE, to_log_height(height))
            _fill(weights, polygon, spread / STRIDE, weight)
            # A few wrong cells at a word's end join it to the next.
            for end in window.of_points(word.line.points[[0, -1]]) / STRIDE if ends else ():
                _stroke(weights, np.array([end, end]), 0.7 * height / STRIDE, 2 * weight - 1)
        return heights, weights

    def noisy_line(self, word: Word, rng: np.random.Generator) -> np.ndarray:
        """The outline of a centre line as TL-CNN might give it (section 4.4)."""
        points, height = self.spine(word), word.line.thickness
        if rng.random() < self.broken_lines:
            share = rng.uniform(0.3, 0.8)
            start = float(rng.choice([0, 1 - share]))
            points = resample(points, len(points), (start, start + share))
        shifts = []
        for end, inner in ((0, 1), (-1, -2)):
            along = points[end] - points[inner]
            along /= np.linalg.norm(along) + 1e-9
            lengthwise, across = height * rng.uniform(-1, 1, 2) * self.end_noise
            shifts.append(lengthwise * along + across * along[::-1] * (-1, 1))
        points = points + np.linspace(shifts[0], shifts[1], len(points))
        thinnest, widest = self.width_noise
        return line_outline(points, height * rng.uniform(thinnest, widest))


def line_outline(points: np.ndarray, width: float) -> np.ndarray:
    shape = shapely.LineString(points).buffer(max(width, 0.5) / 2, quad_segs=2)
    return shapely.get_coordinates(shape.exterior)[:-1]


def instance_target(word: Word | None, window: Window) -> InstanceTarget:
    if word is None:
        return InstanceTarget(_reduced(np.zeros(window.shape, np.uint8)), np.float32(0))
    polygon = window.of_points(word.polygon)
    mask = np.ascontiguousarray(polygons_to_bitmask([polygon.ravel()], *window.shape))
    area = np.float32(abs(signed_area(polygon)) / STRIDE**2)
    return InstanceTarget(_reduced(mask.view(np.uint8) * np.uint8(255)), area)


def _seen(words: Sequence[Word], window: Window) -> list[Word]:
    corners = window.in_picture(box_corners(np.array([0, 0, *window.shape[::-1]])))
    low, high = bounding_box(corners).reshape(2, 2)
    return [
        word
        for word in words
        if (word.polygon.max(axis=0) > low).all() and (word.polygon.min(axis=0) < high).all()
    ]

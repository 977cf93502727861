"""What each of the cascade's networks should give for a window, drawn from the labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from detectron2.structures import polygons_to_bitmask

from ...data.painting import SMALL_TEXT, cell_shares, fill, spine, stroke
from ...families.cascade.maps import STRIDE, to_log_height
from ...geometry.centre_lines import CentreLine, centre_line, resample
from ...geometry.polygons import bounding_box, signed_area
from ...geometry.quads import box_corners
from ...geometry.windows import Window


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
        return spine(word.line, self.line_width, self.line_end_gap)

    def blocks(self, words: Sequence[Word], dont_care: np.ndarray, window: Window) -> Targets:
        """The union of the dilated words."""
        mask, seen = np.zeros(window.shape, np.uint8), _seen(words, window)
        for word in seen:
            spread = self.dilation * word.line.thickness * window.scale
            fill(mask, window.of_points(word.polygon), 255, spread)
        return self._targets(mask, seen, dont_care, window, ends=False)

    def lines(self, words: Sequence[Word], dont_care: np.ndarray, window: Window) -> Targets:
        mask, seen = np.zeros(window.shape, np.uint8), _seen(words, window)
        for word in filter(self.has_line, seen):
            width = self.line_width * word.line.thickness * window.scale
            stroke(mask, window.of_points(self.spine(word)), 255, width)
        return self._targets(mask, seen, dont_care, window, ends=self.text_weight > 1)

    def _targets(
        self, mask: np.ndarray, words: list[Word], dont_care: np.ndarray, window: Window, ends: bool
    ) -> Targets:
        shape = np.floor_divide(window.shape, STRIDE)
        heights, weights = np.full(shape, np.nan, np.float32), np.ones(shape, np.float32)
        for corners in box_corners(dont_care):
            fill(weights, window.of_points(corners) / STRIDE, 0.0, spread=1.0)
        for word in sorted(words, key=lambda word: -word.line.thickness):
            height = max(word.line.thickness * window.scale, 1.0)
            polygon, spread = window.of_points(word.polygon) / STRIDE, self.dilation * height
            weight = 1 + (self.text_weight - 1) * min(1.0, SMALL_TEXT / height)
            fill(heights, polygon, to_log_height(height), spread / STRIDE)
            fill(weights, polygon, weight, spread / STRIDE)
            # A few wrong cells at a word's end join it to the next.
            for end in window.of_points(word.line.points[[0, -1]]) / STRIDE if ends else ():
                stroke(weights, np.array([end, end]), 2 * weight - 1, 0.7 * height / STRIDE)
        return Targets(cell_shares(mask, STRIDE), heights, weights)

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
        return InstanceTarget(cell_shares(np.zeros(window.shape, np.uint8), STRIDE), np.float32(0))
    polygon = window.of_points(word.polygon)
    mask = np.ascontiguousarray(polygons_to_bitmask([polygon.ravel()], *window.shape))
    area = np.float32(abs(signed_area(polygon)) / STRIDE**2)
    return InstanceTarget(cell_shares(mask.view(np.uint8) * np.uint8(255), STRIDE), area)


def _seen(words: Sequence[Word], window: Window) -> list[Word]:
    corners = window.in_picture(box_corners(np.array([0, 0, *window.shape[::-1]])))
    low, high = bounding_box(corners).reshape(2, 2)
    return [
        word
        for word in words
        if (word.polygon.max(axis=0) > low).all() and (word.polygon.min(axis=0) < high).all()
    ]

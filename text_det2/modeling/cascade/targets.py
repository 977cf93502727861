"""What each of the cascade's networks should give for a window, drawn from the labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from detectron2.structures import polygons_to_bitmask

from ...data.painting import SMALL_TEXT, cell_shares, spine, stroke
from ...families.cascade.maps import STRIDE, to_log_height
from ...geometry.centre_lines import resample
from ...geometry.polygons import signed_area
from ...geometry.quads import box_corners
from ...geometry.windows import FRACTION_BITS, Window, fixed_point
from .words import Word, Words

_WIDEST = 1.0  # text heights: wider lines of neighbouring rows would meet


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
    least_line_width: float
    line_end_gap: float
    least_characters: int
    text_weight: float
    width_noise: Sequence[float]
    end_noise: Sequence[float]
    broken_lines: float
    negative_lines: float

    def has_line(self, text: str | None) -> bool:
        return text is None or len(text) >= self.least_characters

    def spine(self, word: Word) -> np.ndarray:
        return spine(word.line, self.line_width, self.line_end_gap)

    def blocks(self, words: Words, dont_care: np.ndarray, window: Window) -> Targets:
        """The union of the dilated words."""
        mask, (points, seen) = np.zeros(window.shape, np.uint8), words.seen_in(window)
        outlines, spreads = fixed_point(points), self.dilation * words.heights * window.scale
        for index in seen:
            _fill(mask, outlines[words.span(index)], 255, spreads[index])
        cells = self._cells(words, points, seen, dont_care, window, ends=False)
        return Targets(cell_shares(mask, STRIDE), *cells)

    def lines(self, words: Words, dont_care: np.ndarray, window: Window) -> Targets:
        mask, (points, seen) = np.zeros(window.shape, np.uint8), words.seen_in(window)
        heights = words.heights * window.scale
        shares = np.clip(self.least_line_width / heights, self.line_width, _WIDEST)
        widths = shares * heights
        spines = window.of_points(words.trimmed(self.line_end_gap + shares / 2))
        for index in seen:
            if self.has_line(words.texts[index]):
                is_bent = index in words.bent
                path = window.of_points(self.spine(words[index])) if is_bent else spines[index]
                stroke(mask, path, 255, widths[index])
        cells = self._cells(words, points, seen, dont_care, window, ends=self.text_weight > 1)
        return Targets(cell_shares(mask, STRIDE), *cells)

    def _cells(
        self,
        words: Words,
        points: np.ndarray,
        seen: list[int],
        dont_care: np.ndarray,
        window: Window,
        ends: bool,
    ) -> np.ndarray:
        """The log heights and the weights. `points` are the words' own, in the window."""
        shape = window.shape[0] // STRIDE, window.shape[1] // STRIDE
        log_heights, weights = cells = np.ones((2, *shape), np.float32)
        log_heights[:] = np.nan
        if len(dont_care):
            for corners in fixed_point(window.of_points(box_corners(dont_care)) / STRIDE):
                _fill(weights, corners, 0.0, 1.0)
        heights = np.maximum(words.heights * window.scale, 1.0)
        on_text = 1 + (self.text_weight - 1) * np.minimum(1.0, SMALL_TEXT / heights)
        values = np.column_stack([heights / STRIDE, to_log_height(heights), on_text]).tolist()
        outlines, tips = fixed_point(points / STRIDE), window.of_points(words.ends) / STRIDE
        tips = fixed_point(tips[:, :, None].repeat(2, axis=2))
        for index in seen:
            (height, log_height, weight), outline = values[index], outlines[words.span(index)]
            _fill(log_heights, outline, log_height, self.dilation * height)
            _fill(weights, outline, weight, self.dilation * height)
            if ends:  # a few wrong cells at a word's end join it to the next
                width = max(1, round(0.7 * height - 1))
                cv2.polylines(weights, tips[index], False, 2 * weight - 1, width, 8, FRACTION_BITS)
        return cells

    def noisy_line(self, word: Word, rng: np.random.Generator) -> np.ndarray:
        """The outline of a centre line as TL-CNN might give it (section 4.4)."""
        points, height = self.spine(word), word.line.thickness
        if rng.random() < self.broken_lines:
            share = rng.uniform(0.3, 0.8)
            start = float(rng.choice([0, 1 - share]))
            points = resample(points, len(points), (start, start + share))
        along = points[[0, -1]] - points[[1, -2]]
        along /= np.hypot(*along.T)[:, None] + 1e-9
        lengthwise, across = (height * rng.uniform(-1, 1, (2, 2)) * self.end_noise).T[..., None]
        first, last = lengthwise * along + across * along[:, ::-1] * (-1, 1)
        points = (
            points + first + np.arange(len(points))[:, None] * (last - first) / (len(points) - 1)
        )
        thinnest, widest = self.width_noise
        return line_outline(points, height * rng.uniform(thinnest, widest))


def line_outline(points: np.ndarray, width: float) -> np.ndarray:
    shape = shapely.buffer(shapely.linestrings(points), max(width, 0.5) / 2, quad_segs=2)
    return shapely.get_coordinates(shapely.get_exterior_ring(shape))[:-1]


def instance_target(word: Word | None, window: Window) -> InstanceTarget:
    if word is None:
        return InstanceTarget(cell_shares(np.zeros(window.shape, np.uint8), STRIDE), np.float32(0))
    polygon = window.of_points(word.polygon)
    mask = np.ascontiguousarray(polygons_to_bitmask([polygon.ravel()], *window.shape))
    area = np.float32(abs(signed_area(polygon)) / STRIDE**2)
    return InstanceTarget(cell_shares(mask.view(np.uint8) * np.uint8(255), STRIDE), area)


def _fill(canvas: np.ndarray, outline: np.ndarray, value: float, spread: float) -> None:
    """As `painting.fill`, for points that are fixed already: a page has hundreds of words."""
    cv2.fillPoly(canvas, [outline], value, shift=FRACTION_BITS)
    cv2.polylines(canvas, [outline], True, value, max(1, round(2 * spread - 1)), 8, FRACTION_BITS)

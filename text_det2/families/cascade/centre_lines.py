"""From TL-CNN's map of one block to its centre lines (section 4.2 of the paper)."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ...geometry.frames import frame_sides, to_frame
from ...geometry.windows import Window
from .blocks import Block
from .maps import LOG_HEIGHT, PROBABILITY, STRIDE, from_log_height

_CELL = 2  # lines are traced on a grid of so many pixels
_LEAST_OWNED = 0.35  # a crop also shows its neighbours, whose lines their own crops find


class Line(NamedTuple):
    polygon: np.ndarray  # (K, 2) around the line, in the picture
    text_height: float  # 0 if the model predicts none
    probability: float  # TL-CNN's mean
    block_probability: float  # the block FCN's mean
    block: int


@dataclass(frozen=True)
class LineFinder:
    """See the keys of `MODEL.CASCADE.LINES` for the fields."""

    threshold: float
    closing: int
    least_size: float
    least_coverage: float
    faint_threshold: float = 0.0

    def __call__(
        self, maps: np.ndarray, window: Window, block: Block, number: int, block_map: np.ndarray
    ) -> list[Line]:
        """The lines in the (C, H, W) maps of `window`, which shows the `number`th block."""
        zoom = STRIDE // _CELL
        probabilities = cv2.resize(maps[PROBABILITY], None, fx=zoom, fy=zoom)
        mask = self._on_lines(probabilities)
        count, labels = cv2.connectedComponents(mask)
        if count == 1:
            return []
        rows, columns = np.nonzero(mask)
        owners = labels[rows, columns].astype(int)
        points = window.in_picture((np.column_stack([columns, rows]) + 0.5) * _CELL)
        x, y = (points // STRIDE).clip(0, np.subtract(block_map.shape[::-1], 1)).astype(int).T
        sizes = np.maximum(np.bincount(owners), 1)
        owned, line_means, block_means, log_heights = (
            np.bincount(owners, values) / sizes
            for values in (
                block.owners[y, x] == block.label,
                probabilities[rows, columns],
                block_map[y, x],
                maps[-1][rows // zoom, columns // zoom],
            )
        )
        lines = []
        # Each component has one outer contour. EXTERNAL would skip a line inside a ring of text.
        contours, links = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        for contour, (*_, parent) in zip(contours, links[0], strict=True):
            label = labels[contour[0, 0, 1], contour[0, 0, 0]]
            if parent < 0 and owned[label] >= _LEAST_OWNED:
                polygon = window.in_picture((contour[:, 0] + 0.5) * _CELL)
                height = from_log_height(log_heights[label]) if len(maps) > LOG_HEIGHT else 0.0
                scores = float(line_means[label]), float(block_means[label])
                lines.append(Line(polygon, height / window.scale, *scores, number))
        return self._filtered(lines, block)

    def _on_lines(self, probabilities: np.ndarray) -> np.ndarray:
        is_line = probabilities > self.threshold
        if self.faint_threshold:
            is_faint = probabilities > self.faint_threshold
            count, peaks = cv2.connectedComponents(is_faint.view(np.uint8))
            # Only peaks with no clear line in them: the faint skirts of those would join words.
            is_line |= is_faint & (np.bincount(peaks[is_line], minlength=count) == 0)[peaks]
        kernel = np.ones((self.closing,) * 2, np.uint8)
        return cv2.morphologyEx(is_line.view(np.uint8), cv2.MORPH_CLOSE, kernel)

    def _filtered(self, lines: list[Line], block: Block) -> list[Line]:
        if self.least_size:
            least = self.least_size * frame_sides(block.crop)
            lines = [line for line in lines if (np.ptp(line.polygon, axis=0) >= least).any()]
        if self.least_coverage and coverage(lines, block.rectangle) < self.least_coverage:
            return []
        return lines


def coverage(lines: list[Line], rectangle: np.ndarray) -> float:
    """The share of a block's long axis that some line lies along."""
    positions = (to_frame(line.polygon, rectangle)[:, 0].clip(0, 1) for line in lines)
    covered = reached = 0.0
    for start, end in sorted((span.min(), span.max()) for span in positions):
        covered += max(0.0, end - max(start, reached))
        reached = max(reached, end)
    return covered

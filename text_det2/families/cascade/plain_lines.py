"""A shortcut for pages: IA-CNN sees a few of their plain lines, and the rest follow its example."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
import shapely

from ...geometry.quads import box_corners
from .centre_lines import Line

# In text heights. A shorter line shows its direction poorly, and a wider one bends.
_LEAST_LENGTH, _MOST_WIDTH = 1.0, 0.6
_LEAST_GAP = 0.75  # lines that come closer may be pieces of a word, which only IA-CNN can unite
_SURE_LINE, _SURE_BLOCK = 0.75, 0.95
_TALLEST = 32.0  # pixels: larger words are few, and may be signs in perspective
_EXAMPLES = 12
_CORNERS = box_corners(np.array([-0.5, -0.5, 0.5, 0.5]))


class PlainLines:
    """The sure, straight and small ones among a view's lines, if it has at least `crowd` of them.

    Attributes:
        examples, rest: indices of the plain lines that IA-CNN should see, and of the others.
    """

    def __init__(self, lines: Sequence[Line], crowd: int) -> None:
        self.examples: list[int] = []
        self.rest: list[int] = []
        if not 0 < crowd <= len(lines):
            return
        fitted = (cv2.minAreaRect(line.polygon.astype(np.float32)) for line in lines)
        x, y, first, second, degrees = np.array([(*at, *sides, d) for at, sides, d in fitted]).T
        heights, on_line, on_block = np.array(
            [(line.text_height, line.probability, line.block_probability) for line in lines]
        ).T
        angles = np.radians(degrees + 90 * (first < second))
        cos, sin = np.cos(angles), np.sin(angles)
        self._middles, self._heights = np.column_stack([x, y]), heights
        self._lengths = np.maximum(first, second)
        self._turns = np.array([[cos, sin], [-sin, cos]]).transpose(2, 0, 1)

        is_plain = (on_line > _SURE_LINE) & (on_block > _SURE_BLOCK) & (heights < _TALLEST)
        is_plain &= self._lengths > _LEAST_LENGTH * heights
        is_plain &= np.minimum(first, second) < _MOST_WIDTH * heights
        reaches = shapely.polygons(self._grown(_LEAST_GAP, 0.5))
        one, other = shapely.STRtree(reaches).query(reaches, "intersects")
        is_plain[one[one != other]] = False
        if len(plain := np.flatnonzero(is_plain)) >= crowd:
            is_example = np.arange(len(plain)) % max(1, len(plain) // _EXAMPLES) == 0
            self.examples, self.rest = plain[is_example].tolist(), plain[~is_example].tolist()

    def quads(self, outlines: Mapping[int, np.ndarray]) -> np.ndarray:
        """(N, 4, 2) for the `rest`, as much larger than their lines as the examples' `outlines`."""
        growths = [
            (np.ptp(outline @ self._turns[i].T, axis=0) - (self._lengths[i], 0)) / self._heights[i]
            for i, outline in outlines.items()
        ]
        return self._grown(*np.median(growths, axis=0))[self.rest]

    def _grown(self, added: float, height: float) -> np.ndarray:
        """A quad around each line, longer by `added` and `height` tall, both in text heights."""
        sides = np.column_stack([self._lengths + added * self._heights, height * self._heights])
        return self._middles[:, None] + (_CORNERS * sides[:, None]) @ self._turns

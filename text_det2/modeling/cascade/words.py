"""A training picture's words and their centre lines, in a few arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...geometry.centre_lines import CentreLine, bent_centre_line
from ...geometry.quads import axes, quads_of
from ...geometry.windows import Window

_STRAIGHT_FILL = 0.8
_LONE_ASPECT = 1.5  # a lone "1" is about as tall as its long side


class Word(NamedTuple):
    polygon: np.ndarray
    line: CentreLine
    text: str | None = None


class Words:
    """N words, which are quick to move into a window, or to another process.

    Args:
        polygons: each is (K, 2), and has an area.
        texts: their transcriptions, where known.
    """

    def __init__(self, polygons: Sequence[np.ndarray], texts: Sequence[str | None] = ()) -> None:
        self.texts = list(texts) or [None] * len(polygons)
        self.points = np.concatenate([np.zeros((0, 2)), *polygons])
        self.starts = np.cumsum([0, *map(len, polygons)]).tolist()
        following = np.arange(1, len(self.points) + 1)
        following[np.array(self.starts[1:], int) - 1] = self.starts[:-1]
        (x, y), (next_x, next_y) = self.points.T, self.points[following].T
        areas = np.abs(np.add.reduceat(x * next_y - next_x * y, self.starts[:-1])) / 2

        quads = quads_of(polygons)
        first, second = axes(quads)
        sides = np.linalg.norm([first, second], axis=2)
        along = np.where((sides[0] >= sides[1])[:, None], first, second)
        lengths = sides.max(axis=0).clip(min=1e-9)
        is_lone = np.array([len(text or "") == 1 for text in self.texts], bool)
        self.heights = np.maximum(areas / lengths, is_lone * lengths / _LONE_ASPECT)
        self.ends = quads.mean(axis=1)[:, None] + np.stack([-along, along], axis=1) / 2
        self.bent: dict[int, CentreLine] = {}
        for index, polygon in enumerate(polygons):
            if line := bent_centre_line(polygon, quads[index], _STRAIGHT_FILL):
                self.bent[index] = line
                self.heights[index], self.ends[index] = line.thickness, line.points[[0, -1]]

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, index: int) -> Word:
        line = self.bent.get(index) or CentreLine(self.ends[index], float(self.heights[index]))
        return Word(self.points[self.span(index)], line, self.texts[index])

    def span(self, index: int) -> slice:
        """Where a word's outline lies among `points`."""
        return slice(self.starts[index], self.starts[index + 1])

    @property
    def polygons(self) -> list[np.ndarray]:
        return [self.points[self.span(index)] for index in range(len(self))]

    def trimmed(self, gaps: np.ndarray) -> np.ndarray:
        """The (N, 2, 2) ends of straight lines that stop so many heights short of the words'."""
        along = self.ends[:, ::-1] - self.ends
        shares = gaps * self.heights / np.hypot(*along[:, 0].T).clip(min=1e-9)
        return self.ends + along * shares.clip(max=0.49)[:, None, None]

    def seen_in(self, window: Window) -> tuple[np.ndarray, list[int]]:
        """All `points` in a window's pixels, and the words that reach into it, tallest first."""
        points = window.of_points(self.points)
        low, high = (f.reduceat(points, self.starts[:-1]) for f in (np.minimum, np.maximum))
        seen = np.flatnonzero(((high > 0) & (low < window.shape[::-1])).all(axis=1))
        return points, seen[np.argsort(-self.heights[seen], kind="stable")].tolist()

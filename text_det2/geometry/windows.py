"""Windows: rectangles of a picture, at any angle and scale, cut out for a network."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from .frames import frame_sides, from_frame

FRACTION_BITS = 4  # of the fixed-point coordinates that OpenCV draws with
_LONGEST_STEP = 1.6  # a warp that skips more pixels than this loses thin strokes
_BATCH_PIXELS = 200_000  # keeps a batch's activations in the processor's cache


class Window(NamedTuple):
    frame: np.ndarray  # (2, 3)
    shape: tuple[int, int]  # height and width, in the window's own pixels

    @classmethod
    def whole(cls, height: int, width: int) -> "Window":
        return cls(np.array([[width, 0.0, 0], [0, height, 0]]), (height, width))

    @property
    def scale(self) -> float:
        """The window's pixels to one of the picture's, along its second axis."""
        return self.shape[0] / frame_sides(self.frame)[1]

    def of_points(self, points: np.ndarray) -> np.ndarray:
        # Inverted by hand: NumPy takes longer over that than over a word's points.
        (a, b, x), (c, d, y) = self.frame.tolist()
        height, width = (side / (a * d - b * c) for side in self.shape)
        return (points - (x, y)) @ np.array([[d * width, -c * height], [-b * width, a * height]])

    def in_picture(self, points: np.ndarray) -> np.ndarray:
        return from_frame(points / self.shape[::-1], self.frame)


def fixed_point(points: np.ndarray) -> np.ndarray:
    """Points for OpenCV to draw. It puts pixel centres at whole numbers, and we at + 0.5."""
    return ((points - 0.5) * 2**FRACTION_BITS).round().astype(np.int32, order="C")


class Cutter:
    """Cuts windows from one picture, which it halves as often as the widest window needs."""

    def __init__(self, image: np.ndarray, fill: Sequence[int]) -> None:
        self._levels, self._fill = [image], tuple(fill)

    def __call__(self, window: Window) -> np.ndarray:
        # In floats, as in `Window.of_points`: a page has a thousand windows.
        (a, b, x), (c, d, y) = window.frame.tolist()
        rows, columns = window.shape
        a, b, c, d = a / columns, b / rows, c / columns, d / rows
        halvings = math.ceil(math.log2(min(math.hypot(a, c), math.hypot(b, d)) / _LONGEST_STEP))
        while len(self._levels) <= halvings and min(self._levels[-1].shape[:2]) >= 2:
            height, width = self._levels[-1].shape[:2]
            self._levels.append(cv2.resize(self._levels[-1], (width // 2, height // 2)))
        level = self._levels[min(max(halvings, 0), len(self._levels) - 1)]
        across, down = (level.shape[axis] / self._levels[0].shape[axis] for axis in (1, 0))
        matrix = np.array(
            [
                [across * a, across * b, across * (x + (a + b) / 2) - 0.5],
                [down * c, down * d, down * (y + (c + d) / 2) - 0.5],
            ]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = window.shape[::-1]
        return cv2.warpAffine(level, matrix, size, flags=flags, borderValue=self._fill)


def in_batches(
    network: Callable[[np.ndarray], np.ndarray],
    windows: Sequence[Window],
    input_of: Callable[[int], np.ndarray],
) -> Iterator[tuple[int, np.ndarray]]:
    """Each window's index with the network's output. Windows of one shape go in together."""
    by_shape = defaultdict(list)
    for index, window in enumerate(windows):
        by_shape[window.shape].append(index)
    for shape, indices in by_shape.items():
        count = math.ceil(_BATCH_PIXELS / math.prod(shape))
        for start in range(0, len(indices), count):
            batch = indices[start : start + count]
            yield from zip(batch, network(np.stack([input_of(i) for i in batch])), strict=True)

import numpy as np
import pytest

from text_det2.geometry.finish import finish
from text_det2.layout.direction import directed
from text_det2.layout.lines import group_lines
from text_det2.layout.order import in_reading_order


class Sheet:
    """Sets the boxes of words, 20 high and a little uneven, and remembers their order."""

    def __init__(self, word, seed):
        self.word, self.rng, self.lines = word, np.random.default_rng(seed), []

    def line(self, left, y, widths, space=8.0):
        centres = left + np.cumsum(np.add(widths, space)) - space - np.divide(widths, 2)
        noise = self.rng.uniform(-1, 1, (len(widths), 3))
        self.lines.append(
            [
                (x + dx, y + 1.5 * dy, width, 20 + 2 * dh)
                for x, width, (dx, dy, dh) in zip(centres, widths, noise, strict=True)
            ]
        )

    def prose(self, left, top, width, rows, justify=True):
        for row in range(rows):
            widths = self.rng.uniform(20, 85, 60)
            widths = widths[np.cumsum(widths + 8) - 8 <= width]
            space = (width - widths.sum()) / (len(widths) - 1) if justify else 8
            self.line(left, top + 28 * row, widths, space)

    def read(self, angle=0.0):
        """The lines found, and those set, as lists of the words' numbers."""
        cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        boxes = [box for line in self.lines for box in line]
        # Each word's score is its number.
        words = [
            self.word(9000 + x * cos - y * sin, 9000 + x * sin + y * cos, w, h, angle, number)
            for number, (x, y, w, h) in enumerate(boxes)
        ]
        words = finish(list(self.rng.permutation(words)), 50_000, 50_000)
        found = in_reading_order(group_lines(directed(words, round(angle / 90) % 4)))
        numbers = iter(range(len(boxes)))
        wanted = [[next(numbers) for _ in line] for line in self.lines]
        return [[word.score for word in line] for line in found], wanted


@pytest.fixture(params=range(2))
def sheet(request, word):
    return Sheet(word, request.param)

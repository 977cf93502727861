import numpy as np
import pytest
import shapely

from text_det2.layout.lines import group_lines, join_line
from text_det2.layout.order import in_reading_order


def page(word, angle):
    """A title over two columns, as lines of words in reading order."""
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))

    def line(left, y, widths):
        centres = left + np.cumsum(np.add(widths, 7)) - np.divide(widths, 2)
        return [
            word(x * cos - y * sin, x * sin + y * cos, width, 14, angle)
            for x, width in zip(centres, widths, strict=True)
        ]

    rows = [[60, 30, 80], [80, 20, 70], [40, 90, 40]]
    columns = [line(x, 60 + 20 * i, row) for x in (0, 230) for i, row in enumerate(rows)]
    return [line(100, 0, [90, 120]), *columns]


@pytest.mark.parametrize("angle", [0, 7, -30, 60])
def test_columns_are_read_one_after_the_other(word, angle):
    lines = page(word, angle)
    shuffled = list(np.random.default_rng(0).permutation([w for line in lines for w in line]))
    assert in_reading_order(group_lines(shuffled)) == lines


def test_words_along_an_arc_are_one_line(word):
    angles = np.radians(np.arange(-50, 51, 25))
    words = [word(200 * np.sin(a), -200 * np.cos(a), 75, 20, np.degrees(a)) for a in angles]
    assert group_lines(words[::-1]) == [words]
    joined = shapely.Polygon(join_line(words).polygon)
    assert all(joined.buffer(1).covers(shapely.Polygon(w.polygon)) for w in words)
    assert joined.area < 1.4 * 5 * 75 * 20


def test_a_narrow_word_stays_in_its_line(word):
    words = [word(0, 0, 60, 20), word(42, 0, 5, 20), word(84, 0, 60, 20)]
    assert group_lines(words) == [words]


def test_no_words():
    assert in_reading_order(group_lines([])) == []


def test_a_straight_line_is_as_tall_as_its_tallest_word_all_along(word):
    words = [word(0, 4, 200, 10), word(125, 0, 40, 20), word(250, 4, 200, 10)]
    line = join_line(words)
    assert line.polygon.shape == (4, 2)
    assert line.quad == pytest.approx(word(125, 0, 450, 20).quad, abs=1e-3)

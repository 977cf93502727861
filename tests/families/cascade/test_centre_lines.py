import numpy as np
import pytest

from text_det2.config.keys import defaults_of
from text_det2.families.cascade.blocks import Block
from text_det2.families.cascade.centre_lines import LineFinder
from text_det2.families.cascade.maps import to_log_height
from text_det2.geometry.windows import Window

WINDOW = Window.whole(160, 160)
CELLS = np.ones((40, 40))


def lines_in(*strokes, owners=CELLS, **options):
    """Each stroke is a probability and the cells that have it."""
    maps = np.zeros((1, 40, 40), np.float32)
    for probability, cells in strokes:
        maps[0][cells] = probability
    block = Block(WINDOW.frame, WINDOW.frame, 1.0, owners, 1)
    return LineFinder(**defaults_of("MODEL.CASCADE.LINES") | options)(maps, WINDOW, block, 0, CELLS)


@pytest.mark.parametrize(("probability", "count"), [(0.84, 0), (0.86, 1)])
def test_the_threshold_is_085(probability, count):
    assert len(lines_in((probability, np.s_[10:14, 2:38]))) == count


def test_closing_mends_a_small_gap():
    strokes = (1, np.s_[10:14, 2:38]), (0.7, np.s_[10:14, 20])
    assert (len(lines_in(*strokes)), len(lines_in(*strokes, closing=1))) == (1, 2)


def test_a_faint_peak_is_a_line_but_a_faint_bridge_joins_no_words():
    words = (0.5, np.s_[10:14, 2:38]), (1, np.s_[10:14, 2:17]), (1, np.s_[10:14, 23:38])
    peaks = (0.5, np.s_[30:34, 10:16]), (0.2, np.s_[30:34, 26:32])
    clear = lines_in(*words, *peaks)
    faint, *rest = sorted(
        lines_in(*words, *peaks, faint_threshold=0.3), key=lambda x: x.probability
    )
    assert len(clear) == 2
    assert sorted(x.polygon.tolist() for x in rest) == sorted(x.polygon.tolist() for x in clear)
    assert faint.polygon.mean(axis=0) == pytest.approx((52, 128), abs=2)


def test_only_a_component_that_is_small_both_ways_is_dropped():
    thin, dot = (1, np.s_[10:12, 2:38]), (1, np.s_[30:33, 20:23])
    (line,) = lines_in(thin, dot)
    assert np.ptp(line.polygon[:, 0]) > 130
    assert len(lines_in(thin, dot, least_size=0.0)) == 2


def test_lines_must_together_lie_along_60_percent_of_the_block():
    left, below, right = np.s_[5:9, 2:18], np.s_[20:24, 2:18], np.s_[20:24, 22:38]
    assert lines_in((1, left), (1, below)) == []
    assert len(lines_in((1, left), (1, right))) == 2


def test_a_neighbours_line_is_left_to_its_own_crop():
    upper = np.arange(40)[:, None] < 20 * CELLS
    (line,) = lines_in((1, np.s_[5:9, 2:38]), (1, np.s_[30:34, 2:38]), owners=upper)
    assert line.polygon[:, 1].max() < 40


def test_a_line_inside_a_ring_is_found():
    ring = (1, np.s_[2:38, 2:38]), (0, np.s_[6:34, 6:34])
    assert len(lines_in(*ring, (1, np.s_[18:22, 10:30]))) == 2


def test_a_lines_text_height_is_in_the_pictures_pixels():
    maps = np.zeros((2, 40, 40), np.float32)
    maps[0, 10:14, 2:38], maps[1] = 1, to_log_height(30)
    enlarged = Window(Window.whole(80, 80).frame, (160, 160))
    block = Block(enlarged.frame, enlarged.frame, 2.0, CELLS, 1)
    (line,) = LineFinder(0.5, 1, 0, 0)(maps, enlarged, block, 0, CELLS)
    assert line.text_height == pytest.approx(15)

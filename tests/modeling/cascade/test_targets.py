from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely

from text_det2.config.defaults import fields_of
from text_det2.geometry.windows import Window
from text_det2.model_zoo import get_config
from text_det2.modeling.cascade.targets import Painter, instance_target
from text_det2.modeling.cascade.words import Words

WINDOW, NOTHING = Window.whole(256, 256), np.zeros((0, 4))
PAPER = Painter(**fields_of(get_config("ICDAR2013/cascade_VGG_16.yaml").MODEL.CASCADE.TARGETS))
LITE = replace(PAPER, dilation=0.2, line_width=0.4, line_end_gap=0.25, least_characters=0)


def pieces(shares):
    return cv2.connectedComponents((shares > 0.5).view(np.uint8))[0] - 1


@pytest.mark.parametrize("angle", [0, 30, 45, 90])
def test_touching_words_are_one_block_and_two_lines(word, angle):
    step = 40 * np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    words = Words([word(*centre, 80, 24, angle).quad for centre in (128 - step, 128 + step)])
    blocks, lines = LITE.blocks(words, NOTHING, WINDOW), LITE.lines(words, NOTHING, WINDOW)
    assert (pieces(blocks.shares), pieces(lines.shares)) == (1, 2)
    assert 16 * blocks.shares.sum() == pytest.approx(169.6 * 33.6, rel=0.06)
    assert 16 * lines.shares.sum() == pytest.approx(2 * 66 * 9.6, rel=0.2)
    assert lines.log_heights[lines.shares > 0] == pytest.approx(0, abs=1e-3)


def test_a_curved_words_line_follows_the_curve():
    turns = np.linspace(0.3, 2.8, 9)[:, None]
    arc = np.hstack([np.cos(turns), -np.sin(turns)])
    word = Words([np.vstack([100 * arc, 76 * arc[::-1]]) + 128])[0]
    assert np.hypot(*(LITE.spine(word) - 128).T) == pytest.approx(88, abs=3)
    assert word.line.thickness == pytest.approx(24, rel=0.15)


@pytest.mark.parametrize(("text", "size"), [("a", (9, 10)), ("1", (4, 14)), ("is", (12, 14))])
def test_a_short_word_of_small_print_fills_a_cell_wherever_it_lies(word, text, size):
    keys = get_config("General/cascade_lite.yaml").MODEL.CASCADE
    painter = Painter(**fields_of(keys.TARGETS))
    for centre in np.random.default_rng(0).uniform(100, 104, (30, 2)):
        shares = painter.lines(Words([word(*centre, *size).quad], [text]), NOTHING, WINDOW).shares
        assert shares.max() > keys.LINES.THRESHOLD


def test_the_paper_has_no_line_for_a_word_of_two_letters(word):
    counts = [
        pieces(PAPER.lines(Words([word(99, 99, 60, 30).quad], [text]), NOTHING, WINDOW).shares)
        for text in ("to", "too", None)
    ]
    assert counts == [0, 1, 1]


def test_dont_care_has_no_weight_unless_a_word_lies_on_it(word):
    words, regions = Words([word(100, 100, 60, 20).quad]), np.array([[40.0, 40, 200, 200]])
    weights = LITE.blocks(words, regions, WINDOW).weights
    assert [weights[cell, cell] for cell in (2, 15, 25)] == [1, 0, 1]


def test_noisy_lines_vary_and_stay_mostly_on_their_word(word):
    rng, slanted = np.random.default_rng(0), Words([word(128, 128, 120, 30, 20).quad])[0]
    lines = np.array([shapely.Polygon(LITE.noisy_line(slanted, rng)) for _ in range(100)])
    areas = shapely.area(lines)
    assert areas.max() > 3 * areas.min()
    assert (shapely.area(lines & shapely.Polygon(slanted.polygon)) / areas).min() > 0.9


def test_an_instance_keeps_its_area_when_the_window_cuts_it(word):
    shares, area = instance_target(Words([word(256, 100, 80, 20).quad])[0], WINDOW)
    assert (shares.sum(), area) == pytest.approx((50, 100), abs=0.1)
    assert not instance_target(None, WINDOW).shares.any()

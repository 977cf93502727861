import numpy as np
import pytest

from text_det2.data.views import random_shear, random_word
from text_det2.geometry.quads import box_corners


def test_a_shear_slopes_lines_and_keeps_their_length_and_the_uprights():
    rng = np.random.default_rng(0)
    level, upright = np.array([random_shear(0.6, rng) for _ in range(300)]).transpose(2, 0, 1)
    slopes = level[:, 1] / level[:, 0]
    assert (upright == (0, 1)).all()
    assert np.linalg.norm(level, axis=1) == pytest.approx(1)
    assert -0.6 <= slopes.min() < -0.5 < 0.5 < slopes.max() <= 0.6
    assert (slopes != 0).mean() == pytest.approx(1 / 3, abs=0.08)


def test_crops_favour_long_words_up_to_a_limit_and_those_of_a_letter_or_two():
    words = box_corners(np.array([[0.0, 0, length, 10] for length in (10, 60, 120, 240, 2000)]))
    rng = np.random.default_rng(0)
    chosen = [random_word(words, rng) for _ in range(4000)]
    shares = np.bincount(chosen) / len(chosen)
    assert shares == pytest.approx(np.array([2.5, 1, 4, 16, 16]) / 39.5, rel=0.25)


def test_a_crop_can_be_placed_on_a_word_without_area():
    assert random_word(np.full((1, 4, 2), 5.0), np.random.default_rng(0)) == 0

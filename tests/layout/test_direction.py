import numpy as np
import pytest

from text_det2.geometry.finish import finish
from text_det2.geometry.quads import axes
from text_det2.layout.direction import directed
from text_det2.layout.lines import group_lines
from text_det2.runtime.result import TextResult


def angles(words):
    along = axes(np.stack([w.quad for w in directed(finish(words, 1000, 1000))]))[0]
    return np.degrees(np.arctan2(along[:, 1], along[:, 0])).round().tolist()


@pytest.mark.parametrize("angle", [0, 10, -30, 60])
def test_a_tall_letter_runs_as_the_words_near_it_do(word, angle):
    assert angles([word(500, 500, 5, 20, angle), word(560, 560, 90, 20, angle)]) == [angle] * 2


def test_alone_a_tall_letter_is_upright_and_a_column_runs_down(word):
    assert angles([word(100, 100, 13, 31)]) == [0]
    assert angles([word(500, 500, 30, 400, tilt) for tilt in (-3, 0, 3)]) == [87, 90, 93]


def test_a_column_of_quantities_is_no_line_and_its_crops_stand_upright(word):
    rows = [[word(100, y, 120, 20), word(260, y, 6, 20)] for y in (100, 126, 152)]
    lines = group_lines(directed(finish([w for row in rows for w in row], 400, 300)))
    crops = TextResult(np.zeros((300, 400, 3), np.uint8), lines).crops("line", margin=0)
    assert sorted(crop.shape[:2] for crop in crops) == [(20, 6)] * 3 + [(20, 120)] * 3


def test_two_stacked_letters_found_as_one_word_turn_no_neighbour(word):
    stacked, letter = word(100, 100, 14, 40), word(100, 135, 10, 14)
    assert angles([stacked, letter, word(200, 100, 120, 24)]) == [0, 0, 0]


def test_short_pieces_of_columns_run_down_and_stay_in_their_own(word):
    columns = [[word(x, 100, 18, 50), word(x, 230, 18, 200)] for x in (100, 150)]
    words = [piece for column in columns for piece in column]
    assert angles(words) == [90] * 4
    assert [*map(len, group_lines(directed(finish(words, 1000, 1000))))] == [2, 2]

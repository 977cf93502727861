import pytest

from text_det2.search.levels import Level, merge_levels


def lengths(coarse, fine):
    merged = merge_levels([Level(1.0, coarse), Level(2.0, fine)])
    return sorted(found.box[2] - found.box[0] for found in merged)


def test_a_long_word_takes_in_a_surer_piece_of_itself(word):
    line, piece = word(300, 50, 600, 20, score=0.7), word(50, 50, 100, 20)
    assert lengths([line], [piece]) == pytest.approx([600])


def test_a_long_word_gives_way_to_the_words_that_it_runs_together(word):
    words = [word(x, 50, 190, 20) for x in (100, 300, 500)]
    assert lengths([word(300, 50, 600, 20, score=0.7)], words) == pytest.approx([190] * 3)


def test_a_box_over_two_lines_gives_way_to_one_word_in_it(word):
    assert lengths([word(300, 50, 600, 44, score=0.7)], [word(50, 38, 100, 20)]) == [100]

"""Voting, with a stand-in classifier that is told what to say about each word by its shade."""

import numpy as np
import pytest

from text_det2.geometry.finish import finish
from text_det2.geometry.quads import axes
from text_det2.layout import arrange


def angles_found(word, said):
    """Each entry is a word's x, y and angle, as the classifier sees it, and its log-odds."""
    image, words = np.zeros((1200, 1200, 3), np.uint8), []
    y, x = np.mgrid[:1200, :1200]
    for number, (*centre, angle, odds) in enumerate(said):
        words.append(word(*centre, 80, 20, angle, score=1 + number))
        near = np.s_[centre[1] - 14 : centre[1] + 14, centre[0] - 14 : centre[0] + 14]
        cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        is_top = (y[near] - centre[1]) * cos - (x[near] - centre[0]) * sin < 0
        image[near] = (is_top * 10 * odds)[..., None]
    seen = []

    def classify(strips):
        seen.extend(strips)
        odds = (strips[:, 5, 48].astype(float) - strips[:, 18, 48]) / 10
        scores = np.stack([odds / 2, odds * 0 - 20, -odds / 2, odds * 0 - 20], axis=1)
        return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)

    lines, _ = arrange(finish(words, 1200, 1200), image, classify)
    found = sorted((w for line in lines for w in line), key=lambda w: w.score)
    x, y = axes(np.stack([w.quad for w in found]))[0].T
    return (np.degrees(np.arctan2(y, x)).round() % 360).tolist(), len(seen)


def page(angle, odds):
    return [(x, y, angle, odds) for x in range(100, 1100, 150) for y in range(100, 1100, 150)]


@pytest.mark.parametrize("angle", [0, 90, 180, 270, 45, 200])
def test_a_few_unsure_words_turn_the_whole_page(word, angle):
    assert angles_found(word, page(angle, 3)) == ([angle] * 49, 16)


def test_no_word_of_an_upright_page_is_flipped_however_sure(word):
    for place in range(0, 49, 4):
        said = page(0, 4)
        said[place] = (*said[place][:2], 180, 20)
        assert angles_found(word, said)[0] == [0] * 49


def test_a_slip_upside_down_beside_another_is_turned(word):
    said = [(x, y, 180 * (x > 600), 12) for x, y, _, _ in page(0, 0)]
    assert angles_found(word, said)[0] == [angle for _, _, angle, _ in said]


def test_a_sign_has_its_own_direction_only_where_that_is_sure(word):
    said = [(0, 9), (0, 9), (0, 9), (180, 4), (180, 8), (270, 1), (270, 3)]
    found, _ = angles_found(word, [(100 + 150 * n, 100 + 150 * n, *s) for n, s in enumerate(said)])
    assert found == [0, 0, 0, 0, 180, 90, 270]


def test_many_slight_leanings_turn_nothing(word):
    assert angles_found(word, page(180, 2.2)[:5])[0] == [0] * 5

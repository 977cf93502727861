import numpy as np
import pytest

from text_det2.families.pan.context import in_context
from text_det2.geometry.instance import TextInstance
from text_det2.geometry.quads import side_lengths


@pytest.mark.parametrize("angle", [0, 30, 90])
@pytest.mark.parametrize(
    ("along", "across", "height", "is_raised"),
    [
        (66, 0, 20, True),
        (-66, 3, 16, True),
        (100, 0, 20, False),
        (66, 14, 20, False),
        (66, 0, 44, False),
        (0, 26, 20, False),
    ],
)
def test_a_doubtful_digit_rises_only_in_line_with_a_sure_word(
    word, angle, along, across, height, is_raised
):
    x, y = word(0, 0, 2 * along, 2 * across, angle).quad[2]
    words = [word(0, 0, 100, 20, angle, 0.9), word(x, y, 12, height, angle, 0.49)]
    scores = [found.score for found in in_context(words, 0, 0.5, 0)]
    assert scores == pytest.approx([0.9, 0.7 if is_raised else 0.49])


def test_on_a_page_straight_words_grow_and_curved_outlines_stay(word):
    straight, other = word(0, 0, 20, 100, 30), word(300, 0, 100, 20)
    curved = TextInstance(other.quad[:3], other.quad, 0.9)
    grown, kept = in_context([straight, curved], 1, 1, 0.1)
    assert np.array(side_lengths(grown.polygon)) == pytest.approx([104, 24])
    assert (kept.polygon == curved.polygon).all()
    assert in_context([straight], 0, 1, 0.1)[0].polygon == pytest.approx(straight.polygon)
    assert in_context([], 1, 1, 0.1) == []

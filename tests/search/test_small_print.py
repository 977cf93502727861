import numpy as np
import pytest

from text_det2.search.small_print import closer_looks, closer_looks_at_traces


@pytest.mark.parametrize(
    ("cells", "count"),
    [([(0, 0), (1, 0), (0, 1), (2, 2)], 1), ([(2 * n, 2 * n) for n in range(6)], 6)],
    ids=["a block", "a diagonal trail"],
)
def test_only_compact_patches_are_searched_together(word, cells, count):
    centres = [(192 * x + 90, 192 * y + row) for x, y in cells for row in (60, 90, 120)]
    looks = closer_looks(np.stack([word(*at, 40, 7).quad for at in centres]) * 3, 1 / 3)
    assert [scale for _, scale in looks] == pytest.approx([2 / 3] * count)


def test_bare_text_gets_a_closer_look_only_where_the_picture_has_more_detail(word):
    traces, nothing = word(600, 400, 64, 26).quad[None], np.zeros((0, 4, 2))
    ((_, scale),) = closer_looks_at_traces(traces, nothing, 0.5)
    assert scale == 0.7
    assert closer_looks_at_traces(traces, traces, 0.5) == []
    assert closer_looks_at_traces(traces / 2, nothing, 1.0) == []

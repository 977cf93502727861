import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from text_det2.formats import ImageLabels, Region
from text_det2.formats.shapes import box, turned
from text_det2.metrics import evaluate
from text_det2.metrics.levels import level_of, needs_joining

LINES = [(0, 0, 190, 20), (0, 40, 190, 60)]
WORDS = [(x, y, x + 58, y + 20) for y in (0, 40) for x in (0, 66, 132)]


@given(st.integers(-70, 70).map(np.radians), st.permutations(WORDS))
def test_words_in_any_order_and_at_any_angle_make_their_lines(judge, angle, words):
    lines, words = ([turned(box(*b), angle, np.zeros(2)) for b in side] for side in (LINES, words))
    assert judge("iou", lines, words).hmean == 0
    assert judge("iou", lines, words, level="line").hmean == 100


def test_the_threshold_drops_words_before_they_are_joined(judge):
    scores = [0.9, 0.9, 0.1, 0.9, 0.1, 0.1]
    scored = judge("iou", LINES, WORDS, scores=scores, threshold=0.5, level="line")
    assert sorted(polygon[:, 0].max() for polygon in scored.scene.found) == [58, 124]
    assert scored.hmean == 50 and "best_threshold" not in scored.summary()


def test_a_word_without_area_stays_a_false_alarm(judge):
    assert judge("iou", LINES[:1], [*WORDS[:3], [(5, 90)]], level="line").precision == 50
    assert judge("iou", LINES, [], level="line").hmean == 0


@pytest.mark.parametrize(
    ("texts", "level"),
    [
        (["TOTAL DUE", "9.50"], "line"),
        (["Widely", "Spaced "], "word"),  # and the detector splits them
        ([None, None], "line"),
        (["TEMPORARY", "TEMPORARY"], "line"),
    ],
)
def test_texts_tell_the_level_or_else_the_detections_do(texts, level):
    truth = [ImageLabels("a", [Region(box(*b), t) for b, t in zip(LINES, texts, strict=True)])]
    scene = evaluate(truth, [ImageLabels("a", [Region(box(*word)) for word in WORDS])]).scene
    assert (level_of(truth, scene), needs_joining(scene)) == (level, level == "line")
    assert not needs_joining(evaluate(truth, truth).scene)

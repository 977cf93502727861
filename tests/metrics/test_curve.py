import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from text_det2.formats import ImageLabels, Region
from text_det2.metrics import PROTOCOLS, evaluate
from text_det2.metrics.curve import bootstrap, interval

boxes = st.builds(
    lambda x, y, width: (5 * x, 4 * y, 5 * (x + width), 4 * y + 10),
    st.integers(0, 8),
    st.integers(0, 2),
    st.integers(2, 8),
)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@settings(max_examples=15)
@given(
    truth=st.lists(boxes, max_size=5),
    ignored=st.lists(boxes, max_size=1),
    found=st.lists(st.tuples(boxes, st.integers(1, 5)), min_size=1, max_size=6),
)
def test_each_point_is_the_score_of_the_detections_that_reach_it(
    judge, protocol, truth, ignored, found
):
    def score(least):
        kept = [(box, level / 5) for box, level in found if level / 5 >= least]
        return judge(protocol, truth, [box for box, _ in kept], ignored, [s for _, s in kept])

    whole = score(0)
    for threshold, *point in zip(*whole.curve, strict=True):
        part = score(threshold)
        assert point == pytest.approx([part.precision, part.recall, part.hmean], abs=1e-9)
    assert score(whole.curve.best_threshold()).hmean == pytest.approx(whole.curve.hmean.max())


def test_the_best_threshold_is_a_round_number(judge):
    word = (0, 0, 9, 9)
    summary = judge("iou", [word], [word, (20, 0, 29, 9)], scores=[0.6372, 0.618]).summary()
    assert (summary["best_threshold"], summary["best_hmean"]) == (0.63, 100)


def test_the_interval_is_about_that_of_a_binomial():
    hits = np.arange(400) % 2
    low, high = interval(bootstrap(np.array([hits, hits, np.ones(400), np.ones(400)])))[2]
    assert (low, high) == pytest.approx((50 - 4.9, 50 + 4.9), abs=0.6)


@pytest.mark.parametrize("protocol", ["iou_ap", "ctw1500_voc"])
def test_without_false_alarms_ap_has_the_interval_of_recall(word, protocol):
    quad = word(50, 50, 40, 10).quad
    truth = [ImageLabels(f"img_{n}", [Region(quad)]) for n in range(40)]
    found = [ImageLabels(f"img_{n}", [Region(quad, score=n / 40)]) for n in range(0, 40, 2)]
    intervals = evaluate(truth, found, protocol).summary()["interval"]
    assert intervals["ap"] == pytest.approx(intervals["recall"])
    assert intervals["ap"][0] < 40 < 60 < intervals["ap"][1]

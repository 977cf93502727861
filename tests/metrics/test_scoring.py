import json

import numpy as np
import pytest

from text_det2.errors import InputError
from text_det2.formats import ImageLabels, Region
from text_det2.geometry.quads import box_corners
from text_det2.metrics import PROTOCOLS, evaluate, scene
from text_det2.metrics.scoring import verdict

WORD, OTHER = (0, 0, 100, 10), (0, 50, 100, 60)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_perfect_and_empty_pictures(judge, credit, protocol):
    assert credit(protocol, [WORD, OTHER], [OTHER, WORD], scores=[1, 1]) == (1, 1)
    for truth, found in (([], []), ([WORD], []), ([], [WORD])):
        summary = judge(protocol, truth, found, scores=[0.5] * len(found)).summary()
        assert json.loads(json.dumps(summary, allow_nan=False))["hmean"] == 0


def test_a_threshold_keeps_its_own_score_and_does_not_limit_the_search(judge):
    summary = judge("iou", [WORD, OTHER], [WORD, OTHER], scores=[0.5, 0.2], threshold=0.5).summary()
    assert (summary["recall"], summary["best_hmean"], summary["best_threshold"]) == (50, 100, 0.2)
    with pytest.raises(InputError, match="needs a score"):
        judge("iou", [WORD], [WORD], threshold=0.5)


def test_the_shape_chooses_the_outline():
    quad = np.array([[0, 0], [9, 0], [9, 9], [0, 9]], float)
    truth, found = ImageLabels("a", [Region(quad)]), ImageLabels("a", [Region(quad[:3], quad=quad)])
    assert [evaluate([truth], [found], shape=s).hmean for s in ("quad", "polygon")] == [100, 0]


def test_a_heap_of_overlapping_detections_is_refused(judge, monkeypatch):
    monkeypatch.setattr(scene, "MAX_PAIRS", 8)
    with pytest.raises(InputError, match="non-maximum suppression"):
        judge("iou", [WORD] * 3, [WORD] * 3)


def test_a_small_gain_on_every_picture_shows_though_the_intervals_overlap():
    def result(counts):
        quads = box_corners(np.array([[0, 20 * n, 50, 20 * n + 10.0] for n in range(20)]))
        return [ImageLabels(f"p{n}", [*map(Region, quads[:c])]) for n, c in enumerate(counts)]

    counts = [1, 19, 3, 17, 5, 15, 7, 13]
    truth = result([20] * 8)
    old, new = (evaluate(truth, result(np.add(counts, more))) for more in (0, 1))
    assert new.summary()["interval"]["recall"][0] < old.recall
    gain = new.gain_over(old)
    assert [gain["recall"], *gain["interval"]["recall"]] == pytest.approx([5, 5, 5])
    assert "It is better" in verdict(gain) and "It is worse" in verdict(old.gain_over(new))
    assert "do not show" in verdict(evaluate(truth, result(counts[::-1])).gain_over(old))
    few = [evaluate(truth[:5], result([count] * 5)) for count in (1, 20)]
    assert "too few" in verdict(few[1].gain_over(few[0]))
    with pytest.raises(InputError, match="same pictures"):
        new.gain_over(few[0])

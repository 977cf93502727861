import json

import numpy as np
import pytest

from text_det2.errors import InputError
from text_det2.formats import ImageLabels, Region
from text_det2.metrics import PROTOCOLS, evaluate, scene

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

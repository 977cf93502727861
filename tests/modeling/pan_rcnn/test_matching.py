import torch
from detectron2.structures import Boxes, pairwise_iou

from text_det2.modeling.pan_rcnn.matching import BACKGROUND, IGNORED, TEXT, BoxMatcher


def boxes(*rows):
    return Boxes(torch.tensor(rows, dtype=torch.float32))


def test_dont_care_is_neither_text_nor_background():
    candidates = boxes([0, 0, 10, 10], [52, 0, 60, 10], [80, 0, 90, 10])
    labels, _ = BoxMatcher([0.5], 0, 0.4)(candidates, boxes([0, 0, 10, 11]), boxes([50, 0, 70, 20]))
    assert labels.tolist() == [TEXT, IGNORED, BACKGROUND]


def test_labels_follow_detectron2s_iou():
    corners = torch.rand(305, 2, generator=torch.Generator().manual_seed(0)) * 60
    everything = Boxes(torch.cat([corners, corners + 30], dim=1))
    words, candidates = everything[:5], everything[5:]
    labels, matches = BoxMatcher([0.3, 0.7], 0, 0.4)(candidates, words)
    iou, best = pairwise_iou(words, candidates).max(dim=0)
    assert labels.equal(torch.where(iou >= 0.7, TEXT, torch.where(iou >= 0.3, IGNORED, BACKGROUND)))
    assert matches[labels == TEXT].equal(best[labels == TEXT])


def test_a_long_word_takes_the_anchors_at_its_centre():
    candidates = boxes(*([x, 0, x + 10, 10] for x in range(0, 110, 10)))
    labels, _ = BoxMatcher([0.5], 3, 0.4)(candidates, boxes([0, 0, 110, 10]))
    assert (labels == TEXT).nonzero()[:, 0].tolist() == [4, 5, 6]


def test_many_words_are_matched_in_chunks_as_they_would_be_at_once(monkeypatch):
    corners = torch.rand(330, 2, generator=torch.Generator().manual_seed(0)) * 200
    everything = Boxes(torch.cat([corners, corners + 30], dim=1))
    arguments = everything[30:], everything[:20], everything[20:30]
    at_once = BoxMatcher([0.3, 0.7], 3, 0.4)(*arguments)
    monkeypatch.setattr("text_det2.modeling.pan_rcnn.matching._MOST_PAIRS", 1000)
    assert all(map(torch.equal, BoxMatcher([0.3, 0.7], 3, 0.4)(*arguments), at_once))

import numpy as np
import pytest
import shapely
import torch
from detectron2.structures import Boxes, pairwise_iou

from text_det2.modeling.pan_rcnn import matching
from text_det2.modeling.pan_rcnn.matching import BACKGROUND, IGNORED, TEXT, BoxMatcher


def random_boxes(*shape, spread=60):
    corners = torch.rand(*shape, 2, generator=torch.Generator().manual_seed(sum(shape))) * spread
    return torch.cat([corners, corners + 30], dim=-1)


def test_dont_care_is_neither_text_nor_background_in_its_own_picture(truth):
    candidates = torch.tensor([[0.0, 0, 10, 10], [52, 0, 60, 10], [80, 0, 90, 10]])
    labelled = truth([], [[0, 0, 10, 11]], dont_care=[[], [[50, 0, 70, 20]]])
    labels, _ = BoxMatcher([0.5], 0, 0.4)(candidates, labelled)
    assert labels.tolist() == [[BACKGROUND] * 3, [TEXT, IGNORED, BACKGROUND]]


@pytest.mark.parametrize("shape", [(300,), (2, 300)])
def test_labels_follow_detectron2s_iou(shape, truth):
    words, candidates = random_boxes(2, 5), random_boxes(*shape)
    labelled = truth(*words.tolist())
    labels, matches = BoxMatcher([0.3, 0.7], 0, 0.4)(candidates, labelled)
    for image, boxes in enumerate(candidates.expand(2, 300, 4)):
        iou, best = pairwise_iou(Boxes(words[image]), Boxes(boxes)).max(dim=0)
        expected = torch.where(iou >= 0.7, TEXT, torch.where(iou >= 0.3, IGNORED, BACKGROUND))
        assert labels[image].equal(expected)
        assert labelled.boxes[matches[image, iou > 0]].equal(words[image, best[iou > 0]])


def test_a_long_word_takes_the_anchors_at_its_centre(truth):
    candidates = torch.tensor([[x, 0.0, x + 10, 10] for x in range(0, 110, 10)])
    labels, words = BoxMatcher([0.5], 3, 0.4)(candidates, truth([], [[0, 0, 110, 10]]))
    assert (labels == TEXT).nonzero().tolist() == [[1, 4], [1, 5], [1, 6]]
    assert words[labels == TEXT].tolist() == [1] * 3


def test_many_words_are_matched_in_chunks_as_they_would_be_at_once(monkeypatch, truth):
    words, regions = random_boxes(2, 20, spread=200), random_boxes(2, 10, spread=200)
    arguments = random_boxes(300, spread=200), truth(*words.tolist(), dont_care=regions)
    at_once = BoxMatcher([0.3, 0.7], 3, 0.4)(*arguments)
    monkeypatch.setitem(matching._MOST_PAIRS, "cpu", 1000)
    assert all(map(torch.equal, BoxMatcher([0.3, 0.7], 3, 0.4)(*arguments), at_once))


@pytest.mark.parametrize("seed", range(3))
def test_nearest_words_agree_with_brute_force(seed, word, truth):
    rng = np.random.default_rng(seed)
    low, high = [0, 0, 10, 5, -90], [300, 300, 120, 40, 90]
    quads, *pictures = (
        np.stack([word(*rng.uniform(low, high)).quad for _ in range(n)]) for n in (30, 12, 7)
    )
    images, labelled = torch.tensor(rng.integers(3, size=30)), truth(*pictures, [])
    ious, words = matching.nearest_words(torch.tensor(quads), images, labelled)
    first, second = shapely.polygons(quads)[:, None], shapely.polygons(np.concatenate(pictures))
    expected = shapely.area(first & second) / shapely.area(first | second)
    expected *= (images[:, None] == labelled.images[1:]).numpy()
    assert 0 < (found := ious > 0).sum() < len(quads)
    assert ious.tolist() == pytest.approx(expected.max(axis=1), abs=1e-4)
    assert (words[found] - 1).tolist() == expected.argmax(axis=1)[found].tolist()


def test_background_fills_the_room_that_text_leaves():
    labels = torch.full((3, 40), IGNORED)
    labels[0, :30], labels[0, 30:], labels[1, :2], labels[1, 2:] = (
        TEXT,
        BACKGROUND,
        TEXT,
        BACKGROUND,
    )
    labels[2, :3] = BACKGROUND
    sampled = matching.subsample(labels, 16, 0.25)
    assert (sampled & (labels == TEXT)).sum(dim=1).tolist() == [4, 2, 0]
    assert sampled.sum(dim=1).tolist() == [14, 16, 3]

import numpy as np
import pytest
import shapely

from text_det2.geometry.nms import best_overlaps, skewed_nms


@pytest.mark.parametrize("seed", range(10))
def test_skewed_nms_agrees_with_brute_force(seed, word):
    rng = np.random.default_rng(seed)
    low, high = [0, 0, 10, 5, -90], [150, 150, 120, 40, 90]
    quads = np.stack([word(*rng.uniform(low, high)).quad for _ in range(80)]) + 10_000 * seed
    scores, threshold = rng.random(80), rng.uniform(0.1, 0.6)
    shapes, kept = shapely.polygons(quads), []
    for index in np.argsort(-scores):
        own = shapes[index]
        if all((own & shapes[k]).area / (own | shapes[k]).area <= threshold for k in kept):
            kept.append(index)
    assert len(kept) < 80
    assert skewed_nms(quads, scores, threshold).tolist() == kept


def test_close_slanted_lines_both_survive(word):
    quads = np.stack([word(0, y, 400, 20, 45).quad for y in (0, 32)])
    assert skewed_nms(quads, np.array([0.9, 0.8]), 0.3).tolist() == [0, 1]


def test_no_quads():
    assert len(skewed_nms(np.zeros((0, 4, 2)), np.zeros(0), 0.3)) == 0


@pytest.mark.parametrize("seed", range(5))
def test_best_overlaps_agree_with_brute_force(seed, word):
    rng = np.random.default_rng(seed)
    low, high = [0, 0, 10, 5, -90], [300, 300, 120, 40, 90]
    quads, others = (
        np.stack([word(*rng.uniform(low, high)).quad for _ in range(n)]) for n in (30, 12)
    )
    first, second = shapely.polygons(quads)[:, None], shapely.polygons(others)
    expected = shapely.area(first & second) / shapely.area(first | second)
    ious, nearest = best_overlaps(quads, others)
    assert 0 < (ious > 0).sum() < len(quads)
    assert ious == pytest.approx(expected.max(axis=1), abs=1e-4)
    assert ious == pytest.approx(expected[range(30), nearest], abs=1e-4)


def test_best_overlaps_with_nothing_on_either_side(word):
    one, none = word(0, 0, 30, 10).quad[None], np.zeros((0, 4, 2))
    assert best_overlaps(one, none)[0].tolist() == [0]
    assert best_overlaps(none, one)[0].tolist() == []

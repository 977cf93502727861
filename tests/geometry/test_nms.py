import numpy as np
import pytest
import shapely

from text_det2.geometry.nms import skewed_nms, suppress


@pytest.mark.parametrize("seed", range(10))
def test_skewed_nms_agrees_with_brute_force(seed, word):
    rng = np.random.default_rng(seed)
    low, high = [0, 0, 10, 5, -90], [150, 150, 120, 40, 90]
    quads = np.stack([word(*rng.uniform(low, high)).quad for _ in range(80)]) + 10_000 * seed
    scores, threshold = rng.random(80), rng.uniform(0.1, 0.6)
    shapes, kept = shapely.polygons(quads), []
    for index in np.argsort(-scores):
        shape = shapes[index]
        if all((shape & shapes[k]).area / (shape | shapes[k]).area <= threshold for k in kept):
            kept.append(index)
    assert len(kept) < 80
    assert skewed_nms(quads, scores, threshold).tolist() == kept


def test_close_slanted_lines_both_survive(word):
    quads = np.stack([word(0, y, 400, 20, 45).quad for y in (0, 32)])
    assert skewed_nms(quads, np.array([0.9, 0.8]), 0.3).tolist() == [0, 1]


def test_no_quads():
    assert len(skewed_nms(np.zeros((0, 4, 2)), np.zeros(0), 0.3)) == 0


def test_a_suppressed_candidate_suppresses_no_other():
    scores = np.array([0.2, 0.9, 0.5, 0.9])  # a chain 1-2-0, given in no order, and a tie
    assert suppress(scores, np.array([0, 2, 3]), np.array([2, 1, 1])).tolist() == [1, 0]

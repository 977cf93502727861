import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from text_det2.decoding.finish import finish
from text_det2.decoding.instance import TextInstance
from text_det2.decoding.pan_rcnn import ProposalLimit, QuadDecoder
from text_det2.geometry.polygons import bounding_box, signed_area
from text_det2.geometry.quads import make_convex


def test_only_survivors_get_masks_and_an_empty_mask_leaves_the_quad(word):
    quads = np.stack([word(x, 20, 80, 16).quad for x in (50, 52, 200, 400)])

    def masks(frames):
        assert len(frames) == 2
        probabilities = np.zeros((2, 16, 32), np.float32)
        probabilities[0, :, :16] = 1
        return probabilities

    halved, bare = QuadDecoder()(quads, np.array([0.9, 0.8, 0.7, 0.1]), 0.5, masks)
    assert bounding_box(halved.polygon) == pytest.approx([10, 12, 50, 28])
    assert bare.polygon == pytest.approx(quads[2])


def test_the_proposal_limit_grows_with_the_area():
    limit = ProposalLimit(300, 5000)
    assert (limit(100, 100), limit(1000, 2000)) == (300, 10_000)


@given(st.integers(0, 2**32))
def test_finished_words_are_valid_clockwise_and_inside(seed):
    rng = np.random.default_rng(seed)
    quads = make_convex(rng.uniform(-30, 130, (6, 4, 2)))
    words = finish([TextInstance(rng.uniform(-30, 130, (7, 2)), q, 0.5) for q in quads], 100, 90)
    assert words
    for found in words:
        assert shapely.Polygon(found.polygon).is_valid
        assert signed_area(found.polygon) > 0 < signed_area(found.quad)
        assert ((found.polygon >= 0) & (found.polygon <= (100, 90))).all()

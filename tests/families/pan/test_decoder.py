import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from text_det2.geometry.finish import finish
from text_det2.geometry.frames import from_frame
from text_det2.geometry.instance import TextInstance
from text_det2.geometry.polygons import bounding_box, signed_area
from text_det2.geometry.quads import box_corners, make_convex


def test_only_survivors_get_masks_and_an_empty_mask_leaves_the_quad(quad_decoder, word):
    quads = np.stack([word(x, 20, 80, 16).quad for x in (50, 52, 200, 400)])

    def masks(frames):
        assert len(frames) == 2
        probabilities = np.zeros((2, 16, 32), np.float32)
        probabilities[0, :, :16] = 1
        return probabilities

    halved, bare = quad_decoder()(quads, np.array([0.9, 0.8, 0.7, 0.1]), 0.5, masks).words
    assert bounding_box(halved.polygon) == pytest.approx([10, 12, 50, 28])
    assert bare.polygon == pytest.approx(quads[2])


def masks_that_fill(columns):
    """From the left of each frame, of 32."""
    return lambda frames: np.tile(np.arange(32) < columns, (len(frames), 16, 1)).astype(np.float32)


def test_every_thick_word_of_a_page_gets_its_mask_and_no_thin_one(quad_decoder, word):
    quads = np.stack([word(50, 30 * row, 80, (20, 12)[row % 2]).quad for row in range(1, 151)])
    decoder, scores = quad_decoder(mask_min_thickness=16), np.linspace(0.9, 0.6, 150)
    words = decoder(quads, scores, 0.5, masks_that_fill(16)).words
    assert [np.ptp(found.polygon[:, 0]) for found in words] == pytest.approx([80, 40] * 75)


@pytest.mark.parametrize(("columns", "width"), [(24, 60), (30, 80)])
def test_a_mask_that_nearly_fills_its_quad_gives_way_to_it(quad_decoder, word, columns, width):
    decoder, quads = quad_decoder(straight_fill=0.85), word(50, 20, 80, 16).quad[None]
    (found,) = decoder(quads, np.ones(1), 0.5, masks_that_fill(columns)).words
    assert np.ptp(found.polygon[:, 0]) == pytest.approx(width)


def moving_refiner(step, score):
    def refine(frames):
        quads = [from_frame(box_corners(np.array([0, 0, 1, 1])), frame) for frame in frames]
        return np.add(quads, step), np.full(len(frames), score)

    return refine


def test_only_doubtful_quads_are_refined_and_then_face_the_threshold(quad_decoder, word):
    quads = np.stack([word(x, 20, 80, 16).quad for x in (50, 200, 400)])
    scores, given = np.array([0.9, 0.36, 0.2]), quads.copy()
    decoder = quad_decoder(refined_scores=(0.25, 0.8), refiner_passes=2)

    sure, raised = decoder(quads, scores, 0.4, None, moving_refiner((0, 3), 1.0)).words
    assert (sure.score, raised.score) == pytest.approx((0.9, 0.6))
    assert bounding_box(sure.quad) == pytest.approx([10, 12, 90, 28])
    assert bounding_box(raised.quad) == pytest.approx([160, 18, 240, 34], abs=0.01)
    assert (quads == given).all()

    lowered = decoder(quads, scores, 0.15, None, moving_refiner((0, 0), 0.01)).words
    assert [found.score for found in lowered] == [0.9, 0.2]


def test_the_refiner_has_its_weight_in_the_score(quad_decoder, word):
    decoder, refine = quad_decoder(refiner_weight=0.25), moving_refiner((0, 0), 0.9)
    (found,) = decoder(word(50, 20, 80, 16).quad[None], np.array([0.4]), 0, None, refine).words
    assert found.score == pytest.approx(0.4**0.75 * 0.9**0.25)


@pytest.mark.parametrize(("step", "passes", "top"), [(1, 3, 13), (3, 3, 21), (3, 0, 12)])
def test_a_quad_is_refined_again_only_while_it_moves(quad_decoder, word, step, passes, top):
    decoder, refine = quad_decoder(refiner_passes=passes), moving_refiner((0, step), 1.0)
    (found,) = decoder(word(50, 20, 80, 16).quad[None], np.array([0.5]), 0.5, None, refine).words
    assert found.quad[:, 1].min() == pytest.approx(top, abs=0.01)


def test_quads_that_are_refined_onto_one_word_become_one(quad_decoder, word):
    quads = np.stack([word(50, 20 + 30 * row, 80, 16).quad for row in range(150)])

    def refine(frames):
        return np.repeat(quads[:1], len(frames), axis=0), np.ones(len(frames))

    assert len(quad_decoder()(quads, np.full(150, 0.5), 0.5, None, refine).words) == 1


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

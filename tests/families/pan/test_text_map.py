"""Decoding with a text map that is drawn from the truth, and boxes that are wrong in known ways."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from text_det2.data.text_map import paint_text_map
from text_det2.families.pan.decoder import QuadDecoder
from text_det2.families.pan.rescue import rescue
from text_det2.families.pan.text_map import CORE, TEXT, TextMap
from text_det2.geometry.quads import side_lengths

UNUSED = "box", 0, 0, 0, (0, 1), 0.6, 1, 0.5  # the options of masks and of the refiner
DECODER = QuadDecoder(0.3, *UNUSED, text_weight=0.5, page_power=1, page_margin=0, rescued_fit=0.7)


def true_map(polygons, size=(400, 800)):
    every = np.ones(len(polygons), bool)
    return TextMap(paint_text_map(size, polygons, every, every)[0])


def decode(truth, boxes, threshold=0.6, decoder=DECODER):
    quads = np.reshape([box.quad for box in boxes], (-1, 4, 2))
    fits, text_map = np.array([box.score for box in boxes]), true_map([w.polygon for w in truth])
    return decoder(quads, fits, threshold, None, None, text_map).words


def iou(first, second):
    a, b = shapely.Polygon(first), shapely.Polygon(second)
    return (a & b).area / (a | b).area


def test_a_loose_box_on_text_is_kept_and_a_sure_one_on_nothing_is_not(word):
    loose, astray = word(100, 100, 110, 34, score=0.4), word(400, 300, 90, 20, score=0.99)
    (found,) = decode([word(100, 100, 100, 20)], [astray, loose])
    assert found.quad == pytest.approx(loose.quad)
    assert found.score > 0.4**0.5


@pytest.mark.parametrize("fit", [0.1, 0.3, 0.6, 0.9])
def test_a_words_score_does_not_depend_on_the_threshold(word, fit):
    box = word(100, 100, 100, 20, score=fit)
    assert len({decode([box], [box], least)[0].score for least in (0, 0.3, 0.6, 0.7)}) == 1


def test_the_map_has_its_weight_in_the_score(quad_decoder, word):
    text_map = TextMap(np.full((3, 100, 200), 0.9, np.float32))
    quads, decoder = word(100, 100, 100, 20).quad[None], quad_decoder(text_weight=0.25)
    (found,) = decoder(quads, np.array([0.5]), 0, None, None, text_map).words
    assert found.score == pytest.approx(0.9**0.25 * 0.5**0.75)


def test_a_small_word_inside_the_quad_of_an_arc_is_kept(quad_decoder, word):
    arc, inside = word(300, 200, 300, 140, score=0.95), word(300, 230, 80, 20, score=0.8)
    assert len(decode([arc], [arc, inside], decoder=quad_decoder(text_weight=0.5))) == 2


@pytest.mark.parametrize(("score", "count"), [(0.7, 1), (0.9, 2)])
def test_pieces_of_a_line_that_share_letters_are_joined_unless_both_are_sure(word, score, count):
    pieces = [word(200, 100, 200, 18, score=0.9), word(380, 100, 200, 18, score=score)]
    assert len(rescue(pieces, true_map([]), 0.5, 0.7, 0.5)) == count


def test_a_bridge_between_two_lines_does_not_join_them(word):
    lines = [word(300, 100, 200, 16, score=0.97), word(300, 120, 200, 16, score=0.6)]
    text_map = true_map([line.polygon for line in lines])
    text_map.cells[CORE, 25:30, 70] = 1
    quads, fits = np.stack([line.quad for line in lines]), np.array([0.97, 0.6])
    assert len(DECODER(quads, fits, 0.6, None, None, text_map).words) == 2


def test_a_curved_word_is_as_much_text_as_a_straight_one():
    turn = np.linspace(-1, 1, 9)[:, None]
    ring = np.hstack([np.sin(turn), -np.cos(turn)])
    arc = np.vstack([200 * ring, 165 * ring[::-1]]) + np.array([400, 300])
    quad = shapely.get_coordinates(shapely.Polygon(arc).envelope)[:4]
    assert true_map([arc]).text_scores(quad[None]) > 0.95
    (found,) = DECODER(np.zeros((0, 4, 2)), np.zeros(0), 0.6, None, None, true_map([arc])).words
    assert iou(found.polygon, arc) > 0.7


def test_a_part_of_a_word_and_a_box_over_several_are_dropped(word):
    truth = [word(x, 100, 100, 20) for x in (100, 212, 324, 436)]
    part, row = word(62, 100, 24, 20, score=0.7), word(268, 100, 436, 20, score=0.7)
    found = decode(truth, [part, row, *truth])
    assert np.array([w.quad for w in found]) == pytest.approx(np.array([w.quad for w in truth]))


@given(st.floats(-90, 90), st.floats(14, 40), st.floats(3, 9))
def test_a_word_with_no_box_is_rescued(word, angle, height, aspect):
    missed = word(400, 200, aspect * height, height, angle)
    (found,) = decode([missed], [])
    assert iou(found.quad, missed.quad) > 0.75
    assert not decode([missed], [], threshold=0.9)


@pytest.mark.parametrize("angle", [0, 20, 90])
@pytest.mark.parametrize("spans", [[(-180, 100)], [(-180, -40), (-50, 60), (110, 180)]])
def test_a_long_line_that_is_cut_or_in_pieces_comes_out_whole(word, angle, spans):
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    pieces = [
        word(400 + cos * (a + b) / 2, 200 + sin * (a + b) / 2, b - a, 18, angle, score=0.5)
        for a, b in spans
    ]
    line = word(400, 200, 360, 18, angle)
    (found,) = decode([line], pieces)
    assert iou(found.quad, line.quad) > 0.85


def test_two_sure_words_stay_two_though_their_cores_touch(word):
    boxes = [word(x, 200, 118, 18, score=fit) for x, fit in ((280, 0.9), (400, 0.9), (520, 0.6))]
    assert len(decode([word(400, 200, 360, 18)], boxes)) == 3


def test_a_doubtful_word_counts_on_a_page_and_not_alone(quad_decoder, word):
    page = [word(x, y, 80, 16) for x in range(60, 800, 100) for y in range(20, 200, 40)]
    faint, decoder = (
        word(400, 300, 80, 16, score=0.3),
        quad_decoder(text_weight=0.5, page_power=0.6),
    )
    assert len(decode([faint, *page], [faint, *page], 0.65, decoder)) == len(page) + 1
    assert not decode([faint], [faint], 0.65, decoder)


@pytest.mark.parametrize("height", [3, 7, 30])
def test_traces_tell_where_text_is_and_how_tall(word, height):
    line = word(300, 202, 200, height)
    traces = true_map([line.polygon]).traces()
    assert len(traces) >= 6
    assert side_lengths(traces)[1] == pytest.approx(height)
    assert shapely.contains_xy(shapely.Polygon(line.quad).buffer(6), *traces.mean(axis=1).T).all()


def test_a_phrase_is_text_without_a_known_core_and_dont_care_is_neither(word):
    polygons = [word(x, 40, 80, 20).polygon for x in (60, 200, 340)]
    kinds = np.array([True, True, False]), np.array([True, False, False])
    targets, weights = paint_text_map((80, 500), polygons, *kinds)[:, :, 10, [15, 50, 85, 115]]
    assert targets[TEXT].tolist() == [1, 1, 0, 0]
    assert weights[TEXT].tolist() == [1, 1, 0, 1]
    assert (weights[CORE].tolist(), targets[CORE, 0]) == ([1, 0, 0, 1], 1)

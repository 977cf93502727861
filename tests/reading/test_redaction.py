import numpy as np
import pytest

from text_det2 import TextResult
from text_det2.families import Look
from text_det2.geometry.quads import box_corners
from text_det2.reading.marks import find_marks
from text_det2.reading.redaction import Redactor


def redacted(found, traces=(), **options):
    """The ink that is left, where the model sees only the result's words and these traces."""
    redactor = Redactor(threads=1, **options)
    redactor.detector.sweep = lambda _: Look([], np.reshape(traces, (-1, 4, 2)))
    return (found.image < 255).any(axis=2) & ~redactor(found)


def test_on_a_plain_ground_no_ink_is_left_though_the_model_sees_nothing(sign):
    image, _ = sign(300, 90, [("j.o_k-afor@shop.example", 10, 10, 11), ("1", 200, 50, 12)])
    assert not redacted(TextResult(np.asarray(image), [])).any()


def test_a_mark_is_found_once_across_two_bands_and_a_frame_is_none(sign):
    image = np.array(sign(120, 2200, [("8", 50, 2030, 30)])[0])
    image[100:140, 10:110], image[101:139, 11:109] = 0, 255
    boxes, is_letter = find_marks(image)
    assert [(top < 2048 < bottom) for _, top, _, bottom in boxes[is_letter]] == [True]


@pytest.mark.parametrize("match", [[], ["secret"]])
def test_a_trace_without_a_word_is_covered(match):
    image = np.random.default_rng(0).integers(0, 200, (100, 200, 3), np.uint8)
    left = redacted(TextResult(image, []), box_corners(np.array([50, 40, 82, 60])), match=match)
    assert not left[40:60, 50:82].any()
    assert left[:, 100:].all()


def test_a_match_is_hidden_whole_though_its_box_is_short(typeset, word):
    page = typeset([(10, 10, ["Write", "ana@shop.example"]), (10, 70, ["Thanks"])])
    (write, address), thanks = page.words_by_line
    left, _, right, _ = address.box
    short = word((left + right) / 2 - 20, 28, right - left - 40, 30)
    ink = redacted(TextResult(page.image, [[write, short], thanks]), match=["@shop"])
    assert not ink[:60, int(left) :].any()
    assert ink[:60, :60].any()
    assert (ink[60:] == (page.image[60:] < 255).any(axis=2)).all()


def test_a_match_is_hidden_though_the_boxes_miss_its_middle(typeset, word):
    page = typeset([(10, 10, ["warehouse@stockholm.example"])])
    right = page.instances[0].box[2]
    ends = [[word(45, 28, 70, 30)], [word(right - 55, 28, 110, 30)]]
    assert not redacted(TextResult(page.image, ends), match=[r"^w\w+@\w+\.example"]).any()


def test_a_second_box_on_the_start_of_a_match_is_hidden_too(typeset, word):
    image = typeset([(10, 10, ["warehouse@shop.example"])]).image
    found = TextResult(image, [[word(80, 28, 140, 30)], [word(220, 28, 260, 30)]])
    answers = lambda crops: ["a@b" if c.shape[1] > 250 else "warehouse" for c in crops]  # noqa: E731
    assert not redacted(found, match=["^a@b$"], reader=answers).any()


@pytest.mark.parametrize(("answer", "stays"), [("Hello", True), (("717", 0.7), False), ("", False)])
def test_what_is_not_read_surely_is_hidden(typeset, answer, stays):
    page = typeset([(10, 10, ["Hello"])])
    assert redacted(page, match=["secret"], reader=lambda c: [answer] * len(c)).any() == stays

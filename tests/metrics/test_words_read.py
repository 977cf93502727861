import numpy as np
import pytest

from text_det2.errors import InputError
from text_det2.formats import ImageLabels, Region
from text_det2.geometry.quads import box_corners
from text_det2.metrics import evaluate

WORDS = [(0, 40, "Fresh"), (50, 90, "bread,"), (100, 140, "東京")]


def scored(truth, found):
    """Each side has (left, right, text) on one line. The text ### is don't-care."""
    sides = (
        [Region(box_corners(np.array([a, 0.0, b, 10])), text, text == "###") for a, b, text in side]
        for side in (truth, found)
    )
    return evaluate(*([ImageLabels("a", regions)] for regions in sides), "words_read")


@pytest.mark.parametrize(
    ("truth", "found", "precision", "recall"),
    [
        (WORDS, [(0, 140, "FRESH bread 東京")], 100, 100),
        ([(0, 140, "Fresh bread 東京")], WORDS, 100, 100),
        (WORDS, [(0, 140, "Fresh dread 東")], 200 / 3, 50),
        (WORDS, [(0, 40, "bread"), (50, 90, "Fresh")], 0, 0),
        ([(0, 90, "ha ha")], [(0, 90, "ha")], 100, 50),
        ([WORDS[0], (50, 90, "###")], [WORDS[0], (50, 90, "any"), (200, 240, "false")], 50, 100),
        ([(0, 40, "किला")], [(0, 40, "कल")], 0, 0),  # vowel signs count
    ],
)
def test_worked_cases(truth, found, precision, recall):
    evaluation = scored(truth, found)
    assert (evaluation.precision, evaluation.recall) == pytest.approx((precision, recall))


def test_both_sides_need_text():
    for sides in ((WORDS, [(0, 40, None)]), ([(0, 40, None)], WORDS)):
        with pytest.raises(InputError, match="with text"):
            scored(*sides)

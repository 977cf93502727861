"""The shipped models on kinds of picture where anybody sees the text."""

import numpy as np
import pytest
import shapely

from text_det2 import TextDetector
from text_det2.formats import ImageLabels, Region, read_labels
from text_det2.geometry.polygons import bounding_box
from text_det2.geometry.quads import side_lengths
from text_det2.metrics import evaluate
from text_det2.runtime.result import CROP_MARGIN

CASES = [
    *("close_cells", "dots_and_tails", "lone_characters", "long_screenshot", "one_character_1"),
    *("one_character_O", "seven_segment", "vertical_japanese"),
    pytest.param(
        "struck_through", marks=pytest.mark.xfail(reason="struck words run together", strict=True)
    ),
]
WORDS = ["minutes", "between", "harbour", "quality", "northern", "payment", "jury"]


@pytest.fixture(scope="module")
def detector():
    return TextDetector()


@pytest.fixture(scope="module")
def cases(shared):
    folder = shared / "cases/text"
    records = read_labels(folder / "gt", folder / "images", role="truth")
    return {record.path.stem: record for record in records}


def recall(detector, truth):
    found = [Region(word.polygon) for word in detector(truth.path).instances]
    return evaluate([truth], [ImageLabels(truth.name, found)]).recall


@pytest.mark.parametrize("name", CASES)
def test_nearly_every_box_is_found(detector, cases, name):
    assert recall(detector, cases[name]) >= 95


@pytest.mark.parametrize("name", ["lone_characters", "seven_segment", "vertical_japanese"])
def test_the_cascade_finds_more_than_plain_words(cases, name):
    assert recall(TextDetector("cascade"), cases[name]) >= 95


@pytest.mark.parametrize("level", ["word", "line"])
def test_default_crops_hold_all_the_ink(detector, cases, level):
    result = detector(cases["dots_and_tails"].path)
    quads = np.stack([text.quad for text in result.at_level(level)])
    margins = CROP_MARGIN * side_lengths(quads)[1]
    crops = shapely.buffer(shapely.polygons(quads), margins, join_style="mitre")
    for region in cases["dots_and_tails"].regions:
        left, top, right, bottom = bounding_box(region.polygon).astype(int)
        y, x = np.nonzero(result.image[top:bottom, left:right, 0] < 128)
        held = shapely.contains_xy(crops[:, None], x + left + 0.5, y + top + 0.5)
        assert held.all(axis=1).any(), region.text


def test_one_block_of_small_print_on_an_empty_page(detector, sign):
    words = [
        (WORDS[(x + y) % 7], 900 + 90 * x, 1500 + 28 * y, 18) for x in range(12) for y in range(7)
    ]
    assert len(detector(sign(2480, 3508, words)[0]).instances) == 84


@pytest.mark.parametrize("size", [(3840, 2160), (1280, 9000), (9000, 700)])
def test_one_line_of_screen_print_on_a_large_picture(detector, sign, size):
    words = [(text, 600 + 70 * column, 400, 14) for column, text in enumerate(WORDS)]
    assert len(detector(sign(*size, words)[0]).instances) == len(WORDS)

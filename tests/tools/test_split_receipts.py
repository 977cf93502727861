import importlib.util
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from text_det2.formats import Region, read_labels
from text_det2.geometry.polygons import bounding_box
from text_det2.geometry.quads import box_corners

spec = importlib.util.spec_from_file_location(
    "split_receipts", Path(__file__).parents[2] / "tools" / "split_receipts.py"
)
tool = importlib.util.module_from_spec(spec)
spec.loader.exec_module(tool)


def printed(line, ink=0):
    """A line of 8 × 16 blocks, 10 apart, from (20, 30), and a loose box around it."""
    image = np.full((120, 300, 3), 255, np.uint8)
    for column, character in enumerate(line):
        left = 20 + 10 * column
        if character != " ":
            image[30 : 51 if character == "y" else 46, left : left + 8] = ink
    return image, box_corners(np.array([14.0, 24, 24 + 10 * len(line), 54]))


def split(image, polygon, text):
    return tool.split_phrase(tool.darkness_of(image, 30), Region(polygon, text))


def test_words_get_tight_boxes_that_keep_tails_and_leave_out_rules_and_neighbours():
    image, polygon = printed("Total Qty")
    image[53:55] = 0
    image[10:26, 20:28] = 0
    words = split(image, polygon, "TOTAL QTY")
    assert [word.text for word in words] == ["TOTAL", "QTY"]
    boxes = [bounding_box(word.polygon) for word in words]
    np.testing.assert_allclose(boxes, [[20, 30, 68, 46], [80, 30, 108, 51]], atol=0.5)


@pytest.mark.parametrize(
    ("line", "text", "ink"),
    [
        ("TOTALQTY", "TOTAL QTY", 0),  # a space that the print lacks
        ("NO 1 X", "NO 1X", 0),  # two gaps, either of which could be the space
        ("AB CDEFGHIJ", "ABCDEFGH IJ", 0),  # widths that disagree
        ("TOTAL QTY", "TOTAL QTY", 240),
    ],
)
def test_ambiguous_and_faint_phrases_are_not_split(line, text, ink):
    assert split(*printed(line, ink), text) is None


def test_a_word_with_a_gap_in_its_print_becomes_a_phrase():
    assert [region.text for region in split(*printed("RM 1200"), "RM1200")] == ["RM 1200"]


def test_punctuation_is_dont_care():
    assert [word.ignore for word in split(*printed("A & B"), "A & B")] == [False, True, False]


def test_the_set_is_written_shrunk_with_unlabelled_ink_as_dont_care(tmp_path, monkeypatch):
    image, polygon = printed("TOTAL QTY")
    cv2.circle(image, (150, 80), 15, (0, 0, 0), 5)
    for folder in ("train_images", "train_gts"):
        (tmp_path / "sroie" / folder).mkdir(parents=True)
    large = cv2.resize(image, None, fx=3, fy=3, interpolation=cv2.INTER_NEAREST)
    cv2.imwrite(tmp_path / "sroie/train_images/001.jpg", large)
    numbers = ",".join(str(int(3 * number)) for number in polygon.ravel())
    (tmp_path / "sroie/train_gts/001.txt").write_text(f"{numbers},TOTAL QTY\n")
    monkeypatch.setattr(sys, "argv", ["split_receipts.py", str(tmp_path)])
    tool.main()

    output = tmp_path / "sroie_words"
    (record,) = read_labels(output / "labels.json", output / "train_images")
    assert [(region.text, region.ignore) for region in record.regions] == [
        ("TOTAL", False),
        ("QTY", False),
        (None, True),
    ]
    left, top, right, bottom = bounding_box(record.regions[0].polygon).round().astype(int)
    assert bottom - top <= 25
    assert cv2.imread(record.path)[top:bottom, left:right].mean() < 90
    with pytest.raises(SystemExit, match="already exists"):
        tool.main()

import csv
from xml.etree import ElementTree

import numpy as np
import pytest

from text_det2 import TextResult
from text_det2.reading.result import ReadInstance, ReadResult
from text_det2.reading.writing import to_csv, to_hocr


@pytest.fixture
def page(word):
    def of(texts, angle=0):
        lines = [
            ReadInstance.at(word(100, 50 + 30 * row, 80, 20, angle), text, 0.9, not text)
            for row, text in enumerate(texts)
        ]
        found = TextResult(np.zeros((400, 200, 3), np.uint8), [])
        return ReadResult(found, lines, [[line] for line in lines])

    return of


def test_a_spreadsheet_gets_no_formula(page):
    formulas, plain = ["=1+2", "+A1", "-A1", "@SUM(A1)", "＝1", "'quoted"], ['a "b", é;=1', ""]
    table = to_csv(page(formulas + plain), "=a.png").removeprefix("\ufeff")
    rows = list(csv.DictReader(table.splitlines()))
    assert [row["text"] for row in rows] == [f"'{text}" for text in formulas] + plain
    assert [rows[-1][name] for name in ("image", "line", "left", "unread")] == [
        "'=a.png",
        "7",
        "60.0",
        "1",
    ]


def test_hocr_keeps_markup_as_text(page):
    root = ElementTree.fromstring(to_hocr(page(["<script>&", "", "שלום"]), "a'><b\x01.png"))
    words = root.findall(".//*[@class='ocrx_word']")
    assert [word.text for word in words] == ["<script>&", "שלום"]
    assert words[0].get("title") == "bbox 60 40 140 60; x_wconf 90"
    assert [p.get("dir") for p in root.findall(".//*[@class='ocr_par']")] == ["ltr", "rtl"]


@pytest.mark.parametrize(
    ("angle", "slant"), [(0, "baseline 0.0000 -4"), (90, "textangle 270"), (180, "textangle 180")]
)
def test_hocr_says_how_a_line_lies(page, angle, slant):
    assert slant in to_hocr(page(["word"], angle))

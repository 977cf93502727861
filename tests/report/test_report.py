from html.parser import HTMLParser

import numpy as np
from PIL import Image

from text_det2.formats import ImageLabels, Region
from text_det2.geometry.quads import box_corners
from text_det2.metrics import evaluate
from text_det2.report import write_report
from text_det2.report.breakdown import recall_by_trait
from text_det2.report.errors import classify


def row(number, left=0, right=100, **fields):
    return Region(box_corners(np.array([left, 20 * number, right, 20 * number + 10.0])), **fields)


def judged(truth, found):
    return evaluate([ImageLabels("a", truth)], [ImageLabels("a", found)])


def test_each_kind_of_error():
    truth = [row(0), row(1), row(2), row(3, 0, 45), row(3, 55), row(4), row(5, ignore=True)]
    found = [row(0), row(0), row(2, 0, 45), row(2, 55), row(3), row(4, 0, 40), row(5), row(6)]
    verdicts = classify(judged(truth, found))
    assert [*verdicts.truth] == [
        "found",
        "missed",
        "split",
        "merged",
        "merged",
        "loose",
        "uncounted",
    ]
    assert [*verdicts.found] == [
        *["found", "false alarm", "split", "split"],
        *["merged", "loose", "uncounted", "false alarm"],
    ]


def test_words_fall_into_their_bands():
    slanted = np.array([[200, 200], [300, 300], [280, 320], [180, 220]], float)
    turns = np.linspace(0, np.pi, 12)
    arc = np.stack([np.cos(turns), -np.sin(turns)], axis=1)
    arch = np.vstack([100 * arc, 60 * arc[::-1]]) + 600
    evaluation = judged([row(0), Region(slanted), Region(arch)], [row(0)])
    heights, angles, curves = (
        [band for band in bands if band.words]
        for bands in recall_by_trait(evaluation.scene, classify(evaluation)).values()
    )
    assert heights == [("8 to 16", 1, 1), ("16 to 32", 1, 0), ("32 to 64", 1, 0)]
    assert ("30 to 60", 1, 0) in angles
    assert curves == [("under 5", 2, 1), ("30 or more", 1, 0)]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_the_page_is_self_contained_and_text_stays_text(tmp_path):
    hostile = '"><script>alert(1)</script>{{ 7 * 7 }}'
    Image.new("RGB", (120, 80)).save(tmp_path / "a.png")
    truth = ImageLabels(hostile, [row(0, text=hostile), row(1)], path=tmp_path / "a.png")
    found = ImageLabels(hostile, [row(1, score=0.9), row(2, score=0.4)])
    write_report(evaluate([truth], [found]), tmp_path / "report.html", hostile)
    page = Page(tmp_path / "report.html")
    assert "script" not in page.tags and page.text.count(hostile) == 4
    assert page.tags.count("polygon") == 4 and "at threshold 0.9" in page.text
    (link,) = (value for name, value in page.attributes if name in ("href", "src"))
    assert link.startswith("data:image/jpeg;base64,")


def test_a_page_without_words_scores_or_pictures(tmp_path):
    for truth, found, expected in (
        ([], [], "No picture has an error"),
        ([row(0)], [], "not shown"),
    ):
        write_report(judged(truth, found), tmp_path / "report.html")
        assert expected in Page(tmp_path / "report.html").text


def test_a_comparison_shows_where_the_results_differ_most(tmp_path):
    def result(*counts):
        names = ("same", "little", "much")
        return [ImageLabels(n, [*map(row, range(c))]) for n, c in zip(names, counts, strict=True)]

    old, new = (evaluate(result(3, 3, 3), result(*counts)) for counts in ((0, 3, 0), (0, 2, 3)))
    write_report(new, tmp_path / "report.html", name="new", others=[("<b>old", old)])
    page = Page(tmp_path / "report.html")
    shown = [value for name, value in page.attributes if name == "aria-label"]
    assert shown[:5] == ["much", "much", "little", "little", "Precision against recall"]
    assert "<b>old on much" in page.text and "+21.43" in page.text

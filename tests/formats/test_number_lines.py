import csv
import io

import pytest

from text_det2.errors import InputError

QUAD = [300, 300, 340, 300, 340, 320, 300, 320]
HEXAGON = [300, 300, 320, 295, 340, 300, 340, 320, 320, 315, 300, 320]
Q, H = (",".join(map(str, points)) for points in (QUAD, HEXAGON))


@pytest.mark.parametrize(
    "content",
    [
        f"{Q},word\n{Q},###",
        f"\ufeff{Q},word\r\n{Q},###\r\n",
        f"{Q},word\r{Q},###\r",
        f"\n\n{Q},word\n  \n,,,,\n{Q},###\n\n",
        f"{Q},word\n{Q},###\n".replace(",", ", "),
        f"{Q},word,\n{Q},###,\n",
        f"{Q},word\n{Q},###,\n",
        f'{Q},"word"\n{Q},"###"\n',
        f"{Q},300,300,word\n{Q},300,300,###\n",
        f"{Q},word\n{Q},###\n".replace("300", "300.0"),
        f"{Q},word\n{Q},###\n".replace(",", "\t"),
        f"{Q},word\n{Q},###\n".replace(",", ";"),
    ],
)
def test_ordinary_untidiness_changes_nothing(read, words, content):
    (record,) = read(content, "GT_img_1.TXT")
    assert record.name == "img_1"
    assert words(record) == [(QUAD, "word", False), (QUAD, None, True)]


@pytest.mark.parametrize("points", [QUAD, HEXAGON])
@pytest.mark.parametrize(
    "text",
    [
        *["1996", "055", "0.5", "4,000", "0,6", "1,500", "1,000,000", "1,500,000", "2,50kg"],
        *["a,b", "Hello,", ",", 'say "hi"', '"', "it's", "nan", "1e5", "१२", "a\u2028b", "##"],
    ],
)
def test_awkward_texts_stay_texts(read, words, points, text):
    line = ",".join(map(str, points))
    (record,) = read(f"{line},{text}\n{line},word\n", "a.txt")
    assert words(record) == [(points, text, False), (points, "word", False)]


def test_negative_and_fractional_coordinates(read, words):
    (record,) = read("-1.5,-2,1e1,.5,10,10.25,+0,10,a", "gt_1.txt")
    assert words(record) == [([-1.5, -2, 10, 0.5, 10, 10.25, 0, 10], "a", False)]


def test_an_empty_file_is_a_picture_without_text(read):
    records = read({"gt_1.txt": "", "gt_2.txt": f"{Q},a"})
    assert [len(record.regions) for record in records] == [0, 1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1,2,3,4,5,6,7,word", "expected 8 numbers, found 7"),
        ("1,2,3,4,5,6,word", "expected 8 numbers, found 6"),
        ("1,2,x,4,5,6,7,8,word", "expected 8 numbers, found 2"),
        ("1,2,nan,4,5,6,7,8,word", "expected 8 numbers, found 2"),
        ("1,2,1e999,4,5,6,7,8,word", "not finite"),
        ("x1,y1,x2,y2", "expected 8 numbers, found 0"),
    ],
)
def test_a_bad_quad_names_file_line_and_cause(read, line, cause):
    with pytest.raises(InputError, match=rf"gt_1\.txt, line 3: .*{cause}"):
        read(f"{Q},a\n\n{line}\n{Q},b\n", "gt_1.txt")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{H},5,word", "an odd number"),
        (f"{Q},1O,20,word", "break off"),
        (f"{Q},,20,word", "break off"),
        ("1,2,abc,4,word", "break off"),
        ("word", "expected x, y coordinates"),
    ],
)
def test_a_bad_polygon_is_not_read_as_a_shorter_one(read, line, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read(f"{H},a\n{line}\n", "a.txt")


def test_detections_that_disagree_about_scores(read):
    with pytest.raises(InputError, match=r"line 3: expected 8 numbers and a score"):
        read(f"{Q},0.9\n{Q},0.8\n{Q}\n", "res_1.txt")
    with pytest.raises(InputError, match=r"line 3: unlike the other lines, has '7'"):
        read(f"{H}\n{H}\n{H},7\n", "a.txt", role="detections")


def test_boxes_that_cannot_be(read):
    with pytest.raises(InputError, match="ends before it starts"):
        read("100,100,30,20,word", "gt_1.txt")
    with pytest.raises(InputError, match="YOLO"):
        read("0 0.1 0.1 0.5 0.5", "1.txt")


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("script", [[], ["Latin"]])
def test_lines_as_a_spreadsheet_saves_them(read, words, separator, quoting, script):
    quad, texts = [0, 0, 90, 0, 90, 20, 0, 20], ["harbour", "###", "a, b", "24", '5" disk', "a b"]
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=separator, quoting=quoting)
    writer.writerows([*quad, *script, text] for text in texts)
    expected = [(quad, None if text == "###" else text, text == "###") for text in texts]
    assert words(read(saved.getvalue(), "gt_a.txt")[0]) == expected


@pytest.mark.parametrize(
    "line", ['"0,0,9,0,9,2,0,2,###"', "0,0,9,0,9,2,0,2,Thai,###", '0,0,9,0,9,2,0,2,1,"###"']
)
def test_nothing_hides_the_dont_care_mark(read, words, line):
    assert words(read(line, "gt_a.txt")[0]) == [([0, 0, 9, 0, 9, 2, 0, 2], None, True)]


def test_scores_never_turn_into_texts(read):
    (record,) = read("1;1;9;1;9;5;1;5;0,93", "res_a.txt")
    assert record.regions[0].score == 0.93
    with pytest.raises(InputError, match="line 2: expected 8 numbers and a score"):
        read("".join(f"1,1,9,1,9,5,1,5,{score}\n" for score in (0.9, "NaN", 0.8)), "res_a.txt")

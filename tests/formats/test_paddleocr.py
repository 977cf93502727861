import pytest

from text_det2.errors import InputError

POINTS = "[[1, 1], [9, 1], [5, 8]]"


def test_lines(read, words):
    records = read(
        f'[1] my shop.jpg\t[{{"transcription": "*", "points": {POINTS}}}]\n'
        f'b.jpg [{{"transcription": 12, "points": {POINTS}, "difficult": true}}]\n'
        f"c.jpg\t[{POINTS}]\n"
        "d.jpg\t[]\n",
        "Label.txt",
    )
    assert [record.name for record in records] == ["[1] my shop.jpg", "b.jpg", "c.jpg", "d.jpg"]
    texts = [[word[1:] for word in words(record)] for record in records]
    assert texts == [[(None, True)], [("12", False)], [(None, False)], []]


def test_errors(read):
    with pytest.raises(InputError, match="line 2, region 1: 'points' is missing"):
        read('a.jpg\t[]\nb.jpg\t[{"transcription": "a"}]', "Label.txt")
    with pytest.raises(InputError, match="line 2: expected a path, a tab"):
        read("a.jpg\t[]\nb.jpg", "Label.txt")

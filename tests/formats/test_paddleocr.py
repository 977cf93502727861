import ast

import pytest
from PIL import Image

from text_det2.errors import InputError
from text_det2.formats import read_labels, write_labels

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


def test_ppocrlabel_would_open_and_keep_our_labels(read, tmp_path, caplog):
    folder = tmp_path / "signs"
    (folder / "old").mkdir(parents=True)
    for name in ("a.jpg", "old/a.jpg"):
        Image.new("L", (60, 30)).save(folder / name)
    line = "1,1,50,1,50,20,1,20,true\talse null"
    records = read({"gt_a.txt": line, "old/gt_a.txt": line}, images=folder)
    written = write_labels(records, "paddleocr", folder)

    labels = dict(line.split("\t") for line in written.read_text().splitlines())
    assert list(labels) == ["signs/a.jpg", "old/a.jpg"]
    assert "nested folders" in caplog.text
    assert (folder / "fileState.txt").read_text() == "signs/a.jpg\t1\nold/a.jpg\t1\n"
    text = labels["signs/a.jpg"]
    for word, literal in (("false", "False"), ("true", "True"), ("null", "None")):
        text = text.replace(word, literal)
    assert ast.literal_eval(text)[0]["transcription"] == "true\talse null"
    assert [record.name for record in read_labels(folder, folder)] == ["a.jpg", "old/a.jpg"]

    for_training = write_labels(records, "paddleocr", tmp_path / "train.txt")
    assert [r.name for r in read_labels(for_training)] == ["signs/a.jpg", "signs/old/a.jpg"]
    assert not (tmp_path / "fileState.txt").exists()


def test_a_list_that_a_spreadsheet_quoted(read):
    (record,) = read(f'"a.jpg"\t"[{{""transcription"": """", ""points"": {POINTS}}}]"', "Label.txt")
    assert (record.name, len(record.regions)) == ("a.jpg", 1)


def test_an_empty_file_is_not_a_picture_named_label(read):
    with pytest.raises(InputError, match="names no pictures"):
        read("", "Label.txt")

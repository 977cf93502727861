import gc

import pytest

from text_det2.errors import InputError

TEXT_OCR = {
    "imgs": {
        "a1": {"id": "a1", "width": 9, "height": 9, "set": "train", "file_name": "train/a1.jpg"},
        "b2": {"id": "b2", "width": 9, "height": 9, "set": "val", "file_name": "train/b2.jpg"},
    },
    "anns": {"1": {"image_id": "b2", "points": [0, 0, 4, 0, 4, 2], "utf8_string": "."}},
}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", {"other": 1}, "no known label format"),
        ("a.json", "3", "no known label format"),
        ("a.xml", "<annotation><object/></annotation>", "no known label format"),
        ("a.jsonl", "", "is empty"),
        ("a.json", {"images": []}, "names no pictures"),
        ("a.json", {"images": 5}, "wrong type"),
        ("a.json", {"images": [{"id": 1, "file_name": None}]}, "not a picture's name"),
        ("a.json", {"shapes": [], "imageWidth": 1e30, "imageHeight": 5}, "no picture has the size"),
        ("a.json", {"shapes": [{"shape_type": "POLYGON"}]}, "shape 1: LabelMe has no shape_type"),
        ("a.gt", "0 0 1e999 1 5 5 0.1", "line 1: .*not finite"),
        ("a.txt", "a.jpg\t[]\na.jpg\t[]\n", "'a.jpg' already has labels"),
        ("a.txt", "one\ntwo\nthree\n", r"line 1: .*\(2 more"),
    ],
)
def test_errors(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)
    assert gc.isenabled()


def test_content_decides_and_not_the_extension(read):
    assert read(TEXT_OCR, "labels.txt")[0].format == "coco_text"


def test_one_split_of_several(read, words):
    (record,) = read(TEXT_OCR, "a.json", split="val")
    assert words(record) == [([0, 0, 4, 0, 4, 2], None, True)]
    with pytest.raises(InputError, match=r"no split 'test'.*train.*val"):
        read(TEXT_OCR, "a.json", split="test")

"""Labels of any page go out and come back."""

import json

import numpy as np
import pytest
from PIL import Image

from text_det2.errors import InputError
from text_det2.formats import (
    WRITABLE_FORMATS,
    ImageLabels,
    Region,
    check_labels,
    read_labels,
    write_labels,
)
from text_det2.metrics import evaluate

QUAD = np.array([[2, 2], [12, 2], [12, 8], [2, 8]], float)


def document(path):
    """A file of three pages, and detections of which the second page has none."""
    path.parent.mkdir(exist_ok=True)
    pages = [Image.new("L", (60, 40), 60 * number) for number in range(3)]
    pages[0].save(path, save_all=True, append_images=pages[1:], resolution=200)
    return [
        ImageLabels(str(path), [] if page == 1 else [Region(QUAD + 9 * page)], 60, 40, page)
        for page in range(3)
    ]


@pytest.mark.parametrize("format", WRITABLE_FORMATS)
@pytest.mark.parametrize("name", ["scan.tif", "scan.pdf", "scan.png"])
def test_round_trip(tmp_path, name, format):
    path = tmp_path / "in" / name
    records = document(path)
    written = write_labels(records, format, tmp_path / "out")
    layout = "yx" if format == "total_text" else None
    back = read_labels(written, path.parent, layout=layout)
    assert [(r.path, r.page, len(r.regions)) for r in back] == [
        (path, page, count) for page, count in enumerate((1, 0, 1))
    ]
    assert back[2].regions[0].polygon.min(axis=0).tolist() == [20, 20]
    assert evaluate(read_labels(written, layout=layout), records).hmean == 100
    assert not check_labels(written, path.parent, layout=layout).faults


def test_coco_names_the_file_itself(tmp_path):
    written = write_labels(document(tmp_path / "scan.tif"), "coco", tmp_path / "out")
    images = json.loads(written.read_text())["images"]
    assert {image["file_name"] for image in images} == {str(tmp_path / "scan.tif")}
    assert [image.get("page_in_file") for image in images] == [None, 1, 2]


def test_a_page_in_a_name_is_understood_without_the_folder(tmp_path):
    written = write_labels(document(tmp_path / "in/scan.tif"), "paddleocr", tmp_path / "out")
    back = read_labels(write_labels(read_labels(written), "coco", tmp_path / "out"))
    assert [(r.name, r.page) for r in back] == [("in/scan.tif", page) for page in range(3)]


def test_a_picture_named_like_a_page_keeps_its_own_labels(read, tmp_path):
    records = document(tmp_path / "in/scan.pdf")
    for name in ("scan.png", "scan_page2.png"):
        Image.new("L", (60, 40)).save(tmp_path / "in" / name)
    back = read({"scan.txt": "", "scan_page2.txt": ""}, images=tmp_path / "in")
    assert [(r.name, r.page) for r in back] == [("scan.png", 0), ("scan_page2.png", 0)]
    (back,) = read_labels(write_labels(records[2:], "polygons", tmp_path / "out"), tmp_path / "in")
    assert (back.name, back.page) == ("scan.pdf", 2)


def test_a_page_that_is_not_there(read, tmp_path):
    document(tmp_path / "scan.tif")
    with pytest.raises(InputError, match="no page 3"):
        read("", "scan_page3.txt", images=tmp_path)
    with pytest.raises(InputError, match="whole numbers from 0"):
        read({"image": "scan.tif", "page": -1, "instances": []}, "a.jsonl")

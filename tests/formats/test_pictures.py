from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageOps

from text_det2.errors import InputError
from text_det2.formats import read_labels, write_labels
from text_det2.metrics import evaluate

STORED = "4,6,12,6,12,10,4,10,word"  # fits a 40 × 30 picture whichever way up it is


def save(path, orientation=1):
    picture, exif = Image.new("L", (40, 30)), Image.Exif()
    picture.paste(255, (4, 6, 12, 10))
    exif[0x0112] = orientation
    picture.save(path, exif=exif)
    return path


def shown_box(path):
    with Image.open(path) as picture:
        return ImageOps.exif_transpose(picture).getbbox()


def box_of(record):
    polygon = record.regions[0].polygon
    return (*polygon.min(axis=0), *polygon.max(axis=0))


def coco(box, width, height):
    left, top, right, bottom = box
    return {
        "images": [{"id": 1, "file_name": "a.png", "width": width, "height": height}],
        "annotations": [{"image_id": 1, "bbox": [left, top, right - left, bottom - top]}],
    }


@pytest.mark.parametrize("orientation", range(1, 9))
def test_labels_stay_on_their_text_through_every_format(read, tmp_path, orientation):
    expected = shown_box(save(tmp_path / "a.png", orientation))
    records = read(STORED, "gt_a.txt", images=tmp_path)
    assert box_of(records[0]) == expected
    assert (records[0].width, records[0].height) == ((30, 40) if orientation > 4 else (40, 30))
    for format in ("coco", "mmocr", "labelme", "paddleocr", "polygons", "icdar2015"):
        written = write_labels(records, format, tmp_path / format)
        assert box_of(read_labels(written, tmp_path)[0]) == expected, format
    assert box_of(read_labels(tmp_path / "icdar2015")[0]) == (4, 6, 12, 10)


def test_a_tiff_turns_once(read, tmp_path):
    save(tmp_path / "a.tif", 6)
    (record,) = read(STORED, "gt_a.txt", images=tmp_path)
    assert (record.width, record.height, box_of(record)) == (30, 40, (20, 4, 24, 12))


def test_a_stated_size_shows_the_frame(read, tmp_path):
    expected = shown_box(save(tmp_path / "a.png", 6))
    for document in (coco(expected, 30, 40), coco((4, 6, 12, 10), 40, 30)):
        assert box_of(read(document, "a.json", images=tmp_path)[0]) == expected


def test_points_that_fit_only_upright_are_upright(read, tmp_path):
    save(tmp_path / "a.png", 6)
    assert box_of(read("1,33,9,33,9,39,1,39,a", "gt_a.txt", images=tmp_path)[0]) == (1, 33, 9, 39)


def test_the_frame_can_be_named(read, tmp_path):
    save(tmp_path / "a.png", 3)
    (record,) = read(STORED, "gt_a.txt", images=tmp_path, frame="upright")
    np.testing.assert_array_equal(record.regions[0].polygon[0], [4, 6])


def test_faults(read, tmp_path):
    save(tmp_path / "a.png")
    (tmp_path / "broken.jpg").write_text("not a picture")
    for files, message in [
        ({"b.txt": STORED}, "has no picture for 'b'"),
        ({"broken.txt": STORED}, "broken.jpg cannot be read"),
        ({"a.json": coco((1, 1, 2, 2), 80, 60)}, "for 80 × 60, but a.png is 40 × 30"),
        ({"a.txt": STORED, "a.png.txt": STORED}, "also has labels"),
    ]:
        with pytest.raises(InputError, match=message):
            read(files, images=tmp_path)


def test_skipping_missing_pictures_is_logged(read, tmp_path, caplog):
    save(tmp_path / "a.png")
    records = read({"a.txt": STORED, "b.txt": STORED}, images=tmp_path, skip_missing=True)
    assert [record.name for record in records] == ["a.png"]
    assert "no picture for 'b'" in caplog.text


def test_a_given_frame_holds_when_the_picture_is_found_later(read, tmp_path):
    path = save(tmp_path / "a.png", 6)
    truth = read(coco(shown_box(path), 40, 30), "a.json", frame="upright")
    found = [replace(truth[0], name=str(path), width=30, height=40, is_frame_given=False)]
    assert evaluate(truth, found).hmean == 100

import pytest

from text_det2.errors import InputError

SIZE = {"original_width": 200, "original_height": 100}
BOX = {"x": 50, "y": 10, "width": 20, "height": 10, "rotation": 90}
TRIANGLE = {"points": [[0, 0], [10, 0], [10, 10]]}
TURNED = [100, 10, 100, 50, 90, 50, 90, 10]  # 40 × 10 pixels, hanging from its top-left corner


def task(*annotations, image="/data/upload/1/8f3a2b1c-my%20shop.jpg"):
    return {"id": 4, "data": {"ocr": image}, "annotations": list(annotations)}


def results(*values):
    return [{"id": key, "value": value, **SIZE} for key, value in values]


def test_outline_class_and_text_of_one_id_make_one_region(read, words):
    result = results(
        ("a", BOX),
        ("b", TRIANGLE | {"polygonlabels": ["Ignore"]}),
        ("a", BOX | {"labels": ["Text"]}),
        ("a", BOX | {"text": ["OPEN"]}),
    )
    (record,) = read([task({"result": [*result, {"type": "relation"}]})], "export.json")
    assert record.name.endswith("8f3a2b1c-my shop.jpg")
    assert (record.width, record.height) == (200, 100)
    assert words(record) == [(TURNED, "OPEN", False), ([0, 0, 20, 0, 20, 10], None, True)]


def test_the_newest_finished_annotation_counts(read, caplog):
    done = task(
        {"result": results(("a", BOX)), "created_at": "2024-02"},
        {"result": [], "created_at": "2024-01"},
        {"result": [], "created_at": "2024-03", "was_cancelled": True},
        image="/data/local-files/?d=shops/a.jpg",
    )
    (record,) = read([done, task()], "export.json")
    assert (record.name, len(record.regions)) == ("shops/a.jpg", 1)
    assert "no finished annotation" in caplog.text


def test_json_min(read, words):
    minimal = {
        "ocr": "a.jpg",
        "annotation_id": 1,
        "bbox": [BOX | SIZE],
        "poly": [TRIANGLE | SIZE],
        "label": [shape | SIZE | {"labels": ["Text"]} for shape in (TRIANGLE, BOX)],
        "transcription": ["first", "second"],
    }
    assert words(read([minimal], "min.json")[0])[1] == (TURNED, "second", False)
    with pytest.raises(InputError, match="export as JSON"):
        read([minimal | {"transcription": "only one"}], "min.json")

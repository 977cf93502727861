import pytest
from PIL import Image

from text_det2.errors import InputError
from text_det2.formats import write_labels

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


def minimal(**fields):
    return {"image": "a.jpg", "id": 1, "annotation_id": 1, "label": [BOX | SIZE]} | fields


def test_json_min_places_a_choice_or_refuses(read):
    def flags(**fields):
        return [region.ignore for region in read([minimal(**fields)], "min.json")[0].regions]

    two = [BOX | SIZE, TRIANGLE | SIZE]
    assert flags(quality="illegible") == [True]
    assert flags(label=two, quality=["clear", "illegible"]) == [False, True]
    assert flags(label=two, quality=["clear", two[1] | {"choices": ["a", "ignore"]}])[1]
    assert flags(label=two, weather="sunny") == [False, False]
    with pytest.raises(InputError, match="which region each 'quality' is of"):
        flags(label=two, quality="illegible")


def test_a_second_choice_does_not_hide_the_first(read):
    result = results(("a", BOX | {"choices": ["illegible"]}), ("a", BOX | {"choices": ["Latin"]}))
    assert read([task({"result": result})], "export.json")[0].regions[0].ignore


@pytest.mark.parametrize("step", [1, -1])
def test_json_min_gives_the_newest_annotation(read, step):
    rows = [minimal(created_at="2026-01", label=[]), minimal(created_at="2026-02")]
    (record,) = read(rows[::step], "min.json")
    assert len(record.regions) == 1


def test_its_coco_export_of_a_portrait_photograph(read, words, tmp_path):
    """Its converter states the stored size and scales polygons by it, but boxes by the upright."""
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("L", (200, 100)).save(tmp_path / "a b.jpg", exif=exif)
    image = {"file_name": "images/9f8e7d6c__0a1b2c3d-a_b.jpg", "width": 200, "height": 100}
    export = {
        "info": {"contributor": "Label Studio"},
        "images": [image | {"id": 0}, image | {"id": 1}],  # the second is an older annotation
        "annotations": [
            {"image_id": 0, "segmentation": [], "bbox": [10, 20, 40, 20]},
            {"image_id": 0, "segmentation": [[20, 10, 100, 10, 100, 20, 20, 20]]},
            {"image_id": 1, "segmentation": [], "bbox": [1, 2, 3, 4]},
        ],
    }
    (record,) = read(export, "result.json", images=tmp_path)
    assert words(record) == [([10, 20, 50, 20, 50, 40, 10, 40], None, False)] * 2
    assert (record.width, record.height) == (100, 200)
    with pytest.raises(InputError, match="--images"):
        write_labels(read(export, "result.json"), "coco", tmp_path / "out")

import pytest

from text_det2.errors import InputError
from text_det2.formats import read_labels, write_labels
from text_det2.metrics import evaluate


def coco(names, unused=()):
    return "a.json", {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 99, "height": 99}],
        "categories": [{"id": n, "name": name} for n, name in enumerate([*names, *unused])],
        "annotations": [
            {"image_id": 1, "category_id": n, "bbox": [10 * n, 0, 5, 5]} for n in range(len(names))
        ],
    }


def cvat(names):
    boxes = (
        f'<box label="{name}" xtl="{10 * n}" ytl="0" xbr="{10 * n + 5}" ybr="5"/>'
        for n, name in enumerate(names)
    )
    return "a.xml", f'<annotations><image name="a.jpg">{"".join(boxes)}</image></annotations>'


def label_studio(names):
    box = {"y": 0, "width": 5, "height": 5, "original_width": 100, "original_height": 100}
    boxes = [box | {"x": 10 * n, "rectanglelabels": [name]} for n, name in enumerate(names)]
    return "a.json", [{"image": "a.jpg", "annotation_id": 1, "label": boxes}]


def labelme(names):
    shapes = [
        {"label": name, "shape_type": "rectangle", "points": [[10 * n, 0], [10 * n + 5, 5]]}
        for n, name in enumerate(names)
    ]
    return "a.json", {"imagePath": "a.jpg", "imageWidth": 99, "imageHeight": 99, "shapes": shapes}


def mmocr(names):
    instances = [{"bbox": [10 * n, 0, 10 * n + 5, 5], "bbox_label": n} for n in range(len(names))]
    return "a.json", {
        "metainfo": {"category": [{"id": n, "name": name} for n, name in enumerate(names)]},
        "data_list": [{"img_path": "a.jpg", "instances": instances}],
    }


@pytest.fixture
def kept(read):
    """The positions of the regions that are read."""

    def positions(file, **options):
        (record,) = read(dict([file]), **options)
        return [round(region.polygon[0, 0] / 10) for region in record.regions]

    return positions


@pytest.mark.parametrize("make", [coco, cvat, label_studio, labelme, mmocr])
def test_text_beside_other_classes_needs_a_choice(kept, make):
    file = make(["Text", "logo", "hand, written", "###"])
    with pytest.raises(InputError, match=r"'Text' \(1\), 'logo' \(1\).*--classes text"):
        kept(file)
    assert kept(file, classes=["text"]) == [0, 3]
    assert kept(file, classes=["text,logo"]) == [0, 1, 3]
    assert kept(file, classes=["logo", "hand, written"]) == [1, 2, 3]
    with pytest.raises(InputError, match="no class 'lgo'"):
        kept(file, classes=["text", "lgo"])
    assert kept(make(["word", "###"])) == kept(make(["Latin", "Arabic"])) == [0, 1]


@pytest.mark.parametrize("make", [coco, cvat, label_studio, labelme, mmocr])
@pytest.mark.parametrize("classes", [None, ["text"]])
def test_a_dont_care_class_is_kept_as_dont_care(read, make, classes):
    (record,) = read(dict([make(["text", "ignore", "Illegible"])]), classes=classes)
    assert [region.ignore for region in record.regions] == [False, True, True]


def test_the_word_ignore_among_transcriptions_is_text(read):
    (record,) = read(dict([labelme(["please", "ignore"])]))
    assert [(r.text, r.ignore) for r in record.regions] == [("please", False), ("ignore", False)]


def test_a_class_that_is_never_used_does_not_count(kept, caplog):
    assert kept(coco(["text"], unused=["signs"])) == [0]
    assert not caplog.text


def test_the_word_text_among_transcriptions_is_no_class(kept, read, tmp_path):
    assert len(kept(labelme(["text", *map(str, range(30))]))) == 31
    records = read(dict([labelme(["Word", "text", "logo"])]), classes=["word,text,logo"])
    (back,) = read_labels(write_labels(records, "labelme", tmp_path))
    assert [region.text for region in back.regions] == ["Word", "text", "logo"]


def test_detections_follow_the_choice(read):
    file = dict([coco(["word", "logo"])])
    truth = read(file, classes=["word"])
    results = file["a.json"]["annotations"]
    for found in (file, {"a.json": results}, dict([coco(["text"])])):
        assert evaluate(truth, read(found, role="detections", classes=["word"])).hmean == 100

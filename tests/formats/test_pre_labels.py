import json
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from PIL import Image

from text_det2.errors import InputError
from text_det2.formats import ImageLabels, Region, read_labels, write_labels
from text_det2.formats.pre_labels import EDITOR_FORMATS
from text_det2.geometry.centre_lines import resample
from text_det2.geometry.quads import box_corners, enclosing_rectangle

QUAD = box_corners(np.array([10, 10, 90, 30.0]))
RIPPLED = resample(np.vstack([QUAD, QUAD[:1]]), 15)[:-1]
_TURNS = np.linspace(0, np.pi, 40)
_ARC = np.column_stack([np.cos(_TURNS), -np.sin(_TURNS)])
ARCH = np.vstack([80 * _ARC, 60 * _ARC[::-1]]) + np.array([100, 140])


def picture(name, *scores):
    return ImageLabels(name, [Region(QUAD, score=score) for score in scores], 200, 150)


@pytest.mark.parametrize("format", EDITOR_FORMATS)
def test_a_straight_word_has_four_corners_and_a_curved_one_few(tmp_path, format):
    regions = [
        Region(RIPPLED, "a <b> & é", score=0.9, quad=QUAD),
        Region(ARCH, score=0.8, quad=enclosing_rectangle(ARCH)),
    ]
    write_labels([ImageLabels("a.png", regions, 200, 150)], format, tmp_path)
    straight, curved = read_labels(tmp_path)[0].regions
    assert (straight.polygon.tolist(), straight.text) == (QUAD.tolist(), "a <b> & é")
    drawn, true = shapely.Polygon(curved.polygon), shapely.Polygon(ARCH)
    assert len(curved.polygon) <= 20 and (drawn & true).area > 0.85 * (drawn | true).area


def test_cvat_gets_labels_that_its_task_has_and_no_frame_to_fall_back_on(tmp_path):
    regions = [Region(QUAD, "bell\a"), Region(QUAD, ignore=True)]
    records = [ImageLabels("/in/a.png", regions, 200, 150), picture("/in/sub/b.png")]
    root = ElementTree.parse(write_labels(records, "cvat", tmp_path)).getroot()
    names = [(image.get("name"), int(image.get("id")) < 0) for image in root.iter("image")]
    assert names == [("a.png", True), ("sub/b.png", True)]
    labels = json.loads((tmp_path / "cvat_labels.json").read_text())
    assert [shape.get("label") for shape in root.iter("polygon")] == [x["name"] for x in labels]
    with pytest.raises(InputError, match="cannot tell apart"):  # it drops the extensions
        write_labels([picture("a.png"), picture("a.jpg")], "cvat", tmp_path / "other")


def test_label_studio_gets_predictions_for_its_interface_with_the_least_sure_first(tmp_path):
    Image.new("L", (200, 150)).save(odd := tmp_path / "a+b & c#.png")
    records = [picture("sure.png", 0.9), picture(str(odd), 0.9, 0.7), picture("none.png")]
    tasks = json.loads(write_labels(records, "label_studio", tmp_path / "out").read_text())
    names = [parse_qs(urlsplit(task["data"]["ocr"]).query)["d"][0] for task in tasks]
    assert names[::2] == ["none.png", "sure.png"] and odd.anchor + names[1] == str(odd)
    assert [task["predictions"][0]["score"] for task in tasks] == [0, 0.8, 0.9]
    interface = ElementTree.parse(tmp_path / "out/labeling_config.xml").getroot()
    tools = {(tool.get("name"), tool.tag.lower()) for tool in interface}
    results = tasks[2]["predictions"][0]["result"]
    assert {(result["from_name"], result["type"]) for result in results} < tools
    assert results[0]["value"]["points"][2] == [45, 20]
    assert [r.score for r in read_labels(tmp_path / "out")[1].regions] == [0.9, 0.7]


def test_label_studio_gets_no_point_outside_the_picture(tmp_path):
    write_labels([ImageLabels("a.png", [Region(QUAD - 15)], 70, 150)], "label_studio", tmp_path)
    assert read_labels(tmp_path)[0].regions[0].polygon[::2].tolist() == [[0, 0], [70, 15]]


def test_an_exported_task_that_nobody_checked_is_no_label(tmp_path):
    path = write_labels([picture("a.png", 0.9), picture("b.png", 0.9)], "label_studio", tmp_path)
    first, second = json.loads(path.read_text())
    checked = first | {"annotations": first["predictions"]}
    path.write_text(json.dumps([checked, second | {"annotations": []}]))
    (record,) = read_labels(path)
    assert (record.name, record.regions[0].score) == ("a.png", None)


@pytest.mark.parametrize("format", ["cvat", "label_studio"])
def test_what_a_browser_cannot_show_is_copied(tmp_path, format):
    pages = [Image.new("L", (200, 150), shade) for shade in (10, 20)]
    pages[0].save(scan := tmp_path / "scan.tif", save_all=True, append_images=pages[1:])
    records = [ImageLabels(str(scan), [], 200, 150, page) for page in (0, 1)]
    text = write_labels(records, format, tmp_path / "out").read_text()
    for name, shade in (("scan.png", 10), ("scan_page1.png", 20)):
        assert name in text
        assert Image.open(tmp_path / "out/pages" / name).getpixel((0, 0)) == (shade,) * 3

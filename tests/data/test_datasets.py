import json
from pathlib import Path

import numpy as np
import pytest
import shapely
from detectron2.config import get_cfg
from detectron2.data import DatasetCatalog, DatasetMapper, MetadataCatalog
from PIL import Image

from text_det2 import TextEvaluator, TextMapper
from text_det2.data import datasets
from text_det2.errors import InputError
from text_det2.formats import ImageLabels, Region, write_labels
from text_det2.geometry.instance import TextInstance
from text_det2.geometry.polygons import signed_area
from text_det2.geometry.quads import box_corners
from text_det2.modeling.instances import to_instances

LINES = """10,20,10,30,50,30,50,20,anticlockwise
-10,0,30,0,30,10,-10,10,cut
0,30,40,40,40,30,0,44,crossed
5,45,25,45,15,45,flat
70,70,90,70,90,80,70,80,outside
1,1,9,1,9,5,1,5,###
"""


@pytest.fixture
def catalogues(monkeypatch):
    """Empty catalogues for the length of a test."""
    monkeypatch.setattr(DatasetCatalog, "data", {})
    monkeypatch.setattr(MetadataCatalog, "data", {})


def test_a_users_set_is_repaired_for_the_stock_mapper(catalogues, tmp_path, caplog):
    datasets.register_text_dataset("mine", tmp_path, tmp_path)  # before there is anything to read
    for name, lines in (("a", LINES), ("b", "")):
        Image.new("RGB", (60, 50)).save(tmp_path / f"{name}.jpg")
        (tmp_path / f"{name}.txt").write_text(lines)
    first, empty = DatasetCatalog.get("mine")

    assert (first["width"], first["height"], empty["annotations"]) == (60, 50, [])
    assert [word["iscrowd"] for word in first["annotations"]] == [0, 0, 0, 1, 1]
    assert first["annotations"][1]["bbox"] == [0, 0, 30, 10]
    for word in first["annotations"]:
        points = np.reshape(word["segmentation"], (-1, 2))
        assert shapely.Polygon(points).is_valid and signed_area(points) > 0
    assert "1 without area made don't-care" in caplog.text
    assert "1 outside the picture left out" in caplog.text

    cfg = get_cfg()
    cfg.MODEL.MASK_ON = True
    assert len(DatasetMapper(cfg)(first)["instances"].gt_masks) == 3


def test_the_held_out_tenth_never_changes():
    names = ["img_10.jpg", "img_11.jpg", "10/img101.jpg", "shop.jpg", "street.jpg", "door.jpg"]
    assert [name for name in names if datasets.is_held_out(name)] == ["img_10.jpg", "street.jpg"]


def test_public_sets_are_lazy_and_say_what_is_missing(catalogues, tmp_path):
    datasets.register_builtin(tmp_path)
    protocols = {name: MetadataCatalog.get(name).get("protocol") for name in DatasetCatalog}
    assert protocols["ctw1500_test"] == "ctw1500_voc" and protocols["ctw1500_test_v2"] == "iou"
    assert protocols["total_text_test"] == "total_text_deteval"
    assert MetadataCatalog.get("mlt2017_official_val").shape == "quad"
    with pytest.raises(InputError, match=r"svt.test\.xml does not exist"):
        DatasetCatalog.get("svt_test")


def write_set(folder, pictures):
    for part in ("train_images", "train_gts"):
        (folder / part).mkdir(parents=True)
    for name, (colour, lines) in pictures.items():
        Image.new("RGB", (60, 50), colour).save(folder / "train_images" / f"{name}.png")
        (folder / "train_gts" / f"{name}.txt").write_text(lines)


def test_phrases_are_marked_and_copies_of_a_picture_stay_on_one_side(catalogues, tmp_path):
    lines = "1,1,50,1,50,9,1,9,TOTAL DUE\n1,20,30,20,30,29,1,29,TOTAL\n"
    colours = {"010": "red", "011": "red", "012": "blue", "020": "blue"}
    write_set(tmp_path / "sroie", {name: (colour, lines) for name, colour in colours.items()})
    datasets.register_builtin(tmp_path)
    fit, val = DatasetCatalog.get("sroie_fit"), DatasetCatalog.get("sroie_val")
    assert [record["file_name"][-7:-4] for record in fit + val] == ["012", "020", "010", "011"]
    assert len(fit) == 2
    assert [region["is_phrase"] for region in fit[0]["annotations"]] == [True, False]


def test_only_screened_photographs_are_negatives(catalogues, tmp_path):
    screened = Path(datasets.__file__).with_name("text_free_photographs.txt").read_text().split()[0]
    write_set(tmp_path / "photographs", {f"{screened}_fish": ("red", ""), "n1_menu": ("tan", "")})
    datasets.register_builtin(tmp_path)
    (record,) = DatasetCatalog.get("photographs_without_text")
    assert record["file_name"].endswith("fish.png") and record["annotations"] == []


def test_later_pages_are_trained_on_and_scored_by_their_own_labels(catalogues, tmp_path):
    first, second = (
        Image.new("RGB", size, c) for size, c in (((64, 32), "red"), ((32, 48), "blue"))
    )
    first.save(tmp_path / "scan.tif", save_all=True, append_images=[second])
    boxes = box_corners(np.array([[2.0, 2, 40, 20], [4, 30, 28, 44]]))
    pages = [
        ImageLabels("scan.tif", [Region(box)], *image.size, page)
        for page, (image, box) in enumerate(zip((first, second), boxes, strict=True))
    ]
    datasets.register_text_dataset(
        "scan", write_labels(pages, "coco", tmp_path / "a.json"), tmp_path
    )
    records, evaluator = DatasetCatalog.get("scan"), TextEvaluator("scan")
    samples = [TextMapper(short_sides=[32])(record) for record in records]
    assert [s["image"][:, 5, 5].tolist() for s in samples] == [[255, 0, 0], [0, 0, 255]]
    found = [{"instances": to_instances([TextInstance(b, b, 1)], (48, 64), "cpu")} for b in boxes]
    evaluator.process(records, found)
    scores = evaluator.evaluate()["text"]
    assert (scores["hmean"], scores["counted_gt"]) == (100, 2)


def test_a_logo_is_not_trained_on_as_text(catalogues, own_data, tmp_path):
    coco = json.loads(own_data[0].read_text())
    coco["categories"].append({"id": 2, "name": "logo"})
    coco["annotations"][0]["category_id"] = 2
    (labels := tmp_path / "labels.json").write_text(json.dumps(coco))
    datasets.register_text_dataset("unsaid", labels, own_data[1])
    datasets.register_text_dataset("chosen", labels, own_data[1], classes=["text"])
    with pytest.raises(InputError, match="logo"):
        DatasetCatalog.get("unsaid")
    assert [len(r["annotations"]) for r in DatasetCatalog.get("chosen")] == [1, 2, 2, 2, 0]


def test_the_splits_of_the_real_sets(catalogues, shared):
    datasets.register_builtin(shared / "datasets")
    for name, sizes in (("icdar2015", [900, 100]), ("total_text", [1123, 126])):
        fit, val = (
            {record.path for record in MetadataCatalog.get(f"{name}_{part}").read_labels()}
            for part in ("fit", "val")
        )
        assert [len(fit), len(val)] == sizes and not fit & val
    words = [word for page in DatasetCatalog.get("icdar2015_test") for word in page["annotations"]]
    assert (len(words), sum(word["iscrowd"] for word in words)) == (5230, 3153)

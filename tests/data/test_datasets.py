import numpy as np
import pytest
import shapely
from detectron2.config import get_cfg
from detectron2.data import DatasetCatalog, DatasetMapper, MetadataCatalog
from PIL import Image

from text_det2.data import datasets
from text_det2.errors import InputError
from text_det2.geometry.polygons import signed_area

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
    protocols = {name: MetadataCatalog.get(name).protocol for name in DatasetCatalog}
    assert protocols["ctw1500_test"] == "ctw1500_voc" and protocols["ctw1500_test_v2"] == "iou"
    assert protocols["total_text_test"] == "total_text_deteval"
    assert MetadataCatalog.get("mlt2017_official_val").shape == "quad"
    with pytest.raises(InputError, match=r"svt.test\.xml does not exist"):
        DatasetCatalog.get("svt_test")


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

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from detectron2.data import DatasetCatalog, MetadataCatalog
from detectron2.data.datasets import register_coco_instances
from detectron2.structures import Boxes, Instances
from detectron2.utils import comm
from PIL import Image

from text_det2.data.datasets import register_builtin, register_records, register_text_dataset
from text_det2.evaluation.evaluator import TextEvaluator
from text_det2.formats import read_labels, write_labels
from text_det2.geometry.instance import TextInstance
from text_det2.geometry.quads import quad_of
from text_det2.metrics import evaluate
from text_det2.modeling.instances import to_instances

LABELS = {"a": "0,0,40,0,40,10,0,10,one\n0,40,9,40,9,49,0,49,###", "b": "0,0,40,0,40,10,0,10,two"}
FOUND = {
    "a": [([0, 0, 40, 10], 0.75), ([0, 40, 9, 49], 0.75), ([0, 20, 40, 30], 0.125)],
    "b": [([0, 0, 40, 10], 0.25)],
}
AT_HALF = {
    "precision": 100,
    "recall": 50,
    "hmean": 200 / 3,
    "threshold": 0.5,
    "counted_gt": 2,
    "best_threshold": 0.2,
    "best_hmean": 100,
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(DatasetCatalog, "data", {})
    monkeypatch.setattr(MetadataCatalog, "data", {})
    folder = tmp_path / "mlt2017/test_images"
    folder.mkdir(parents=True)
    for name, lines in LABELS.items():
        Image.new("RGB", (60, 50)).save(folder / f"{name}.jpg")
        (folder / f"{name}.txt").write_text(lines)
    return folder


def fed(name, pictures=slice(None), found=FOUND, **options):
    evaluator = TextEvaluator(name, **options)
    for picture in DatasetCatalog.get(name)[pictures]:
        words = found.get(picture["file_name"][-5], [])
        instances = Instances(
            (50, 60),
            pred_boxes=Boxes(torch.tensor(np.array([box for box, _ in words]))),
            scores=torch.tensor([score for _, score in words]),
        )
        evaluator.process([picture], [{"instances": instances}])
    return evaluator


def test_figures_equal_those_of_the_saved_detections(folder, tmp_path):
    register_text_dataset("mine", folder, folder)
    results = fed("mine", output_dir=tmp_path / "out", threshold=0.5).evaluate()
    assert results == {"text": pytest.approx(AT_HALF)}
    assert {type(value) for value in results["text"].values()} == {float}
    found = read_labels(tmp_path / "out/mine_detections.jsonl")
    saved = json.loads((tmp_path / "out/mine_scores.json").read_text())
    assert evaluate(read_labels(folder), found, threshold=0.5).summary() == saved["text"]


def test_sets_registered_by_detectron2(folder, tmp_path):
    coco = write_labels(read_labels(folder, folder), "coco", tmp_path / "coco.json")
    register_coco_instances("coco", {}, str(coco), str(folder))
    DatasetCatalog.register("bare", lambda: DatasetCatalog.get("coco"))
    for name in ("coco", "bare"):
        assert fed(name, threshold=0.5).evaluate() == {"text": pytest.approx(AT_HALF)}


def test_the_official_protocol_stands_beside_iou(folder):
    register_text_dataset("mine", folder, folder, protocol="total_text_deteval")
    halves = {"a": [([0, 0, 20, 10], 1.0), ([20, 0, 40, 10], 1.0)]}
    results = fed("mine", found=halves).evaluate()
    assert (results["text"]["recall"], results["text_total_text_deteval"]["recall"]) == (0, 40)


def test_truth_is_not_cut_at_the_edge(folder):
    (folder / "b.txt").write_text("-50,0,40,0,40,10,-50,10,two")
    register_text_dataset("mine", folder, folder)
    assert fed("mine").evaluate()["text"]["recall"] == 50


def test_ranks_are_gathered_and_repeats_dropped(folder, monkeypatch):
    register_text_dataset("mine", folder, folder)
    first, second = fed("mine", slice(1), threshold=0.5), fed("mine")
    monkeypatch.setattr(comm, "gather", lambda found: [found, second._found])
    assert first.evaluate() == {"text": pytest.approx(AT_HALF)}
    monkeypatch.setattr(comm, "is_main_process", lambda: False)
    assert second.evaluate() == {}


def test_no_detections(folder):
    register_text_dataset("mine", folder, folder)
    figures = fed("mine", found={}, threshold=0.5).evaluate()["text"]
    assert figures == dict.fromkeys(AT_HALF, 0) | {
        "threshold": 0.5,
        "best_threshold": 0.5,
        "counted_gt": 2,
    }


def test_a_set_without_public_labels_gives_a_submission(tmp_path):
    register_builtin(tmp_path)
    assert fed("mlt2017_test", output_dir=tmp_path, threshold=0.5).evaluate() == {}
    archive = zipfile.ZipFile(tmp_path / "mlt2017_test_submission.zip")
    assert [len(archive.read(f"res_{name}.txt").split()) for name in "ab"] == [2, 0]


def test_the_official_iou_figures(shared):
    folder = shared / "reference"
    cases = [
        c for c in json.loads((folder / "expected.json").read_text()) if c["protocol"] == "iou"
    ]
    assert len(cases) == 3
    for case in cases:
        truth = read_labels(folder / case["gt"], role="truth")
        found = read_labels(folder / case["results"], role="detections")
        truth = [replace(record, path=Path(record.name)) for record in truth]
        register_records(case["name"], truth.copy)
        evaluator = TextEvaluator(case["name"])
        for record in found:
            words = [TextInstance(r.polygon, quad_of(r.polygon), 1.0) for r in record.regions]
            instances = to_instances(words, (1, 1), torch.device("cpu"))
            evaluator.process([{"file_name": record.name}], [{"instances": instances}])
        figures = evaluator.evaluate()["text"]
        for key in ("precision", "recall", "hmean"):
            assert figures[key] / 100 == pytest.approx(case[key], abs=1e-6), (case["name"], key)

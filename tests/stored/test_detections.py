import json

import pytest

from text_det2.formats import read_labels
from text_det2.metrics import evaluate

TIOU = {"pan": 90.8316, "cascade": 88.5613}  # as 0.1.0 scored them


@pytest.mark.parametrize("file", ["detections.jsonl", "coco/coco.json"])
def test_detections_score_as_they_did(file, family, stored):
    found = read_labels(family / "found" / file, role="detections")
    scores = evaluate(read_labels(stored / "labels", role="truth"), found, "tiou", threshold=0.5)
    assert scores.hmean == pytest.approx(TIOU[family.name], abs=1e-3)


def test_a_runs_evaluation_gives_its_saved_scores_again(stored):
    folder = stored / "pan/run/inference/user_0_val"
    saved = json.loads((folder / "user_0_val_scores.json").read_text())["text"]
    found = read_labels(folder / "user_0_val_detections.jsonl", role="detections")
    scores = evaluate(read_labels(stored / "labels"), found, threshold=saved["threshold"])
    assert scores.summary().items() >= saved.items()

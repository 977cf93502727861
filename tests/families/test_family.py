import json
import shutil
from pathlib import Path

import numpy as np
import pytest

CONFIG = """
MODEL: {FAMILY: ink, META_ARCHITECTURE: InkNet, DEVICE: cpu}
INPUT: {MIN_SIZE_TRAIN: [128], MIN_SIZE_TEST: 128}
DATALOADER: {NUM_WORKERS: 0}
SOLVER: {OPTIMIZER: AdamW, BASE_LR: 0.1, IMS_PER_BATCH: 2, MAX_ITER: 30, WARMUP_ITERS: 0, STEPS: []}
SEED: 0
OUTPUT_DIR: run
"""
# One process for the three commands, since importing PyTorch is most of each one's time.
COMMANDS = """
import runpy, sys
from text_det2.cli import app

train_net, labels, images = sys.argv[1:]
sys.argv[1:] = "--import ink_family --config-file ink.yaml --train".split() + [labels, images]
runpy.run_path(train_net, run_name="__main__")
for command in "export --model run --output export", "detect sign.png --model run --output found":
    assert not app([*command.split(), "--import", "ink_family"], standalone_mode=False)
"""


@pytest.mark.training
def test_a_family_from_outside_trains_exports_and_detects(
    python, repository, own_data, sign, tmp_path
):
    shutil.copy(Path(__file__).with_name("ink_family.py"), tmp_path)
    (tmp_path / "ink.yaml").write_text(CONFIG)
    image, boxes = sign(256, 128, [("THIRD", 30, 10, 30), ("MODEL", 90, 70, 30)])
    image.save(tmp_path / "sign.png")
    python("-c", COMMANDS, repository / "train_net.py", *own_data, cwd=tmp_path)
    of_run = json.loads((tmp_path / "found/detections.jsonl").read_text())["instances"]
    corners = np.array([word["quad"] for word in of_run])[:, [0, 2]].reshape(-1, 4)
    assert corners == pytest.approx(boxes, abs=7)

    detect = "-m", "text_det2", "detect", "sign.png", "--model", "export"
    assert "--import" in python(*detect, cwd=tmp_path, status=1).stderr
    of_export = json.loads(python(*detect, "--import", "ink_family", cwd=tmp_path).stdout)
    assert of_export["instances"] == of_run

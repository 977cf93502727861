"""What `train_net.py` does with a folder that already holds a run."""

import json
import shutil

import pytest

from text_det2 import InputError, model_zoo
from text_det2.engine.backend import run_config
from text_det2.engine.configuration import load_config

LITE = "General/pan_rcnn_lite.yaml"
START = model_zoo.get_checkpoint_url(LITE)


def options(folder, steps=1):
    solver = ["SOLVER.IMS_PER_BATCH", 2, "SOLVER.MAX_ITER", steps]
    return ["MODEL.WEIGHTS", START, "MODEL.DEVICE", "cpu", "OUTPUT_DIR", folder, *solver]


@pytest.fixture(scope="module")
def finished(train_net, own_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    train_net("--train", *own_data, "--val", *own_data, *options(folder))
    return folder


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (["MODEL.PAN.CHANNELS", 32], "do not fit"),
        (["SOLVER.OPTIMIZER", "AdamW"], "with Muon"),
        (["MODEL.TEXT_MAP.ENABLED", False], "config.yaml"),
    ],
)
def test_a_mistaken_resume_leaves_the_config_alone(train_net, own_data, run, change, message):
    before = (run / "config.yaml").read_text()
    with pytest.raises(InputError, match=message):
        train_net("--resume", "--train", *own_data, *options(run, 2), *change)
    assert (run / "config.yaml").read_text() == before


def test_a_run_pruned_to_its_best_checkpoint_is_still_a_run(train_net, own_data, run):
    (run / "last_checkpoint").unlink()
    with pytest.raises(InputError, match="already holds a run"):
        train_net("--train", *own_data, *options(run))


def test_a_best_that_later_steps_cannot_challenge_is_set_aside(train_net, own_data, run):
    train_net("--resume", "--train", *own_data, "--val", *own_data, *options(run, 2))
    assert [path.name for path in run.glob("model_best*")] == ["model_best.pth"]
    train_net("--resume", "--train", *own_data, *options(run, 3))
    assert [path.name for path in run.glob("model_best*")] == ["model_best_earlier_1.pth"]
    assert str(run / "model_final.pth") == run_config(run).MODEL.WEIGHTS


def test_a_runs_own_config_evaluates_the_run_and_not_its_start(train_net, own_data, run):
    train_net("--eval-only", "--val", *own_data, "OUTPUT_DIR", run, config=run / "config.yaml")
    assert str(run / "model_best.pth") == load_config(run / "evaluation/config.yaml").MODEL.WEIGHTS


def test_coco_metrics_use_the_labels_that_are_given_now(train_net, own_data, tmp_path):
    coco = json.loads(own_data[0].read_text())
    coco["images"] = coco["images"][2:3]
    coco["annotations"] = [word for word in coco["annotations"] if word["image_id"] == 2]
    (tmp_path / "other.json").write_text(json.dumps(coco))
    for labels in (own_data[0], tmp_path / "other.json"):
        results = train_net(
            *("--eval-only", "--val", labels, own_data[1], *options(tmp_path)),
            *("TEST.COCO_METRICS", True),
        )
        assert results["bbox"]["AP50"] > 80


def test_shares_on_the_command_line_are_kept(train_net, own_data, tmp_path):
    sets = ["--train", *own_data] * 2
    train_net(*sets, *options(tmp_path), "DATASETS.TRAIN_SHARES", [0.9, 0.1])
    assert load_config(tmp_path / "config.yaml").DATASETS.TRAIN_SHARES == [0.9, 0.1]

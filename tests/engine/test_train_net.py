import json
import os
import socket
from functools import partial

import pytest
from detectron2.data.datasets import register_coco_instances
from detectron2.engine import DefaultTrainer
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from text_det2 import TextDetector, model_zoo
from text_det2.engine.checkpoints import read_checkpoint

LITE = "General/pan_rcnn_lite.yaml"
SHORT = [
    *("MODEL.WEIGHTS", model_zoo.get_checkpoint_url(LITE), "MODEL.DEVICE", "cpu", "SEED", "1"),
    *("SOLVER.IMS_PER_BATCH", "2", "SOLVER.BASE_LR", "0.0001", "SOLVER.MAX_ITER", "2"),
]


@pytest.fixture
def train_net(python):
    return partial(python, "train_net.py", "--config-file", f"configs/{LITE}")


def scores(folder):
    return json.loads((folder / "inference/user_0_val/user_0_val_scores.json").read_text())["text"]


def test_from_a_coco_file_to_a_resumed_run_to_detections(python, train_net, own_data, tmp_path):
    data, options = ["--train", *own_data, "--val", *own_data], [*SHORT, "OUTPUT_DIR", tmp_path]
    train_net(*data, *options)
    assert "already holds a run" in train_net(*data, *options, status=1).stderr
    done = train_net("--resume", *data, *options, "SOLVER.MAX_ITER", 4)
    assert "Starting training from iteration 2" in done.stdout
    final = read_checkpoint(tmp_path / "model_final.pth")
    moments = final["trainer"]["_trainer"]["optimizer"]["state"].values()
    assert (final["iteration"], max(own["step"] for own in moments)) == (3, 4)
    board = EventAccumulator(str(tmp_path)).Reload().Tags()
    assert {"loss_quad", "text/hmean"} <= set(board["scalars"])
    assert "user_0_val/0" in board["images"]

    best = read_checkpoint(tmp_path / "model_best.pth")["validation"]
    assert TextDetector(tmp_path).threshold == best["threshold"]
    done = python("-m", "text_det2", "detect", own_data[1], "--model", tmp_path)
    counts = [len(json.loads(line)["instances"]) for line in done.stdout.splitlines()]
    assert counts == [2, 2, 2, 2, 0]

    done = train_net(
        "--eval-only", "--val", *own_data, "OUTPUT_DIR", tmp_path, "TEST.COCO_METRICS", True
    )
    assert scores(tmp_path / "evaluation")["hmean"] == pytest.approx(best["hmean"])
    for task in ("bbox", "segm"):
        ap50 = done.stdout.split(f"Task: {task}")[1].splitlines()[2].split(",")[1]
        assert float(ap50) > 80


def test_two_processes_train_and_evaluate_as_one(python, train_net, own_data, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    loopback = socket.if_indextoname(1)
    # Each rank has one picture a step, and one of the five has no text.
    python(
        *("-m", "torch.distributed.run", "--nproc-per-node", 2),
        *("--master-addr", "127.0.0.1", "--master-port", port),
        *("train_net.py", "--config-file", f"configs/{LITE}"),
        *("--train", *own_data, "--val", *own_data, *SHORT, "SOLVER.MAX_ITER", 5),
        *("OUTPUT_DIR", tmp_path),
        env=os.environ | {"GLOO_SOCKET_IFNAME": loopback},
    )
    train_net("--eval-only", "--val", *own_data, "OUTPUT_DIR", tmp_path)
    assert scores(tmp_path / "evaluation")["best_hmean"] == scores(tmp_path)["best_hmean"] > 50


def test_data_workers_run_under_spawn(train_net, own_data, tmp_path):
    (tmp_path / "as_on_macos.py").write_text(
        "import multiprocessing\nmultiprocessing.set_start_method('spawn', force=True)\n"
    )
    done = train_net(
        *("--import", tmp_path / "as_on_macos.py", *SHORT, "OUTPUT_DIR", tmp_path),
        *("DATASETS.TRAIN", "('synthetic',)", "DATASETS.TRAIN_SHARES", "[]"),
        *("DATASETS.TEST", "()", "DATALOADER.NUM_WORKERS", 1),
    )
    assert "total_loss" in done.stdout


def test_a_users_own_trunk(python, train_net, own_data, tmp_path):
    (tmp_path / "my_trunk.py").write_text(
        "from detectron2.modeling import BACKBONE_REGISTRY\n"
        "from text_det2.modeling import TimmTrunk\n"
        "BACKBONE_REGISTRY._do_register('mine', lambda cfg, shape: TimmTrunk('resnet10t'))\n"
    )
    own, run = ["--import", tmp_path / "my_trunk.py"], tmp_path / "run"
    overrides = ["MODEL.WEIGHTS", "''", "MODEL.TRUNK.NAME", "mine", "OUTPUT_DIR", run]
    train_net(*own, "--train", *own_data, *SHORT, *overrides)
    detect = partial(python, "-m", "text_det2", "detect", own_data[1], "--model", run)
    assert len(detect(*own).stdout.splitlines()) == 5
    assert "--import" in detect(status=1).stderr


def test_mistakes_end_with_a_message(train_net, own_data, tmp_path):
    done = train_net("--eval-only", "--val", *own_data, "OUTPUT_DIR", tmp_path, status=1)
    assert done.stderr.startswith("error: There are no weights")
    done = train_net("--train", "absent.json", own_data[1], "OUTPUT_DIR", tmp_path, status=1)
    assert done.stderr.startswith("error: absent.json")


def test_the_stock_trainer_runs_the_model(own_data, tmp_path):
    register_coco_instances("stock_coco", {}, *map(str, own_data))
    cfg = model_zoo.get_config(LITE)
    cfg.merge_from_list([*SHORT, "OUTPUT_DIR", str(tmp_path), "INPUT.MIN_SIZE_TRAIN", (128,)])
    cfg.DATASETS.TRAIN, cfg.DATASETS.TEST = ("stock_coco",), ()
    trainer = DefaultTrainer(cfg)
    trainer.resume_or_load(resume=False)
    trainer.train()
    assert 0 < trainer.storage.history("loss_mask").avg(2) < 1.5


def test_fine_tuning_in_one_command(python, own_data, tmp_path):
    done = python("-m", "text_det2", "train", *own_data, "--output", tmp_path, "--minutes", 0.02)
    assert "F on 1 held-out pictures: 100.0 before" in done.stdout
    # Nothing beats 100, so the starting weights are the ones kept.
    kept, start = read_checkpoint(tmp_path / "model_best.pth"), read_checkpoint(SHORT[1])
    assert all(kept["model"][name].equal(weight) for name, weight in start["model"].items())
    assert len(TextDetector(tmp_path / "export")(own_data[1] / "0.png").instances) == 2


@pytest.mark.slow
def test_the_resnet_50_config_overfits_a_few_pictures(python, own_data, tmp_path):
    python(
        *("train_net.py", "--config-file", "configs/ICDAR2015/pan_rcnn_R_50.yaml"),
        *("--train", *own_data, "--val", *own_data, "OUTPUT_DIR", tmp_path, "SEED", 1),
        *("INPUT.MIN_SIZE_TRAIN", "(128,)", "INPUT.MIN_SIZE_TEST", 128),
        # So few RoIs must be drawn from near the words, or no loose box is ever a negative.
        *("MODEL.ROI_HEADS.BATCH_SIZE_PER_IMAGE", 16, "MODEL.RPN.POST_NMS_TOPK_TRAIN", 50),
        *("MODEL.RPN.POST_NMS_TOPK_TEST", 30, "DATALOADER.NUM_WORKERS", 0),
        *("SOLVER.OPTIMIZER", "AdamW", "SOLVER.BASE_LR", 0.0002, "SOLVER.WARMUP_ITERS", 10),
        *("SOLVER.REFERENCE_WORLD_SIZE", 0, "SOLVER.IMS_PER_BATCH", 1),
        *("SOLVER.STEPS", "(130,)", "SOLVER.MAX_ITER", 160),
    )
    # At the threshold that the run stores, and that `detect --model` would use.
    assert read_checkpoint(tmp_path / "model_best.pth")["validation"]["hmean"] >= 90

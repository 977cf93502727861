import json
import os
import socket
from functools import partial

import pytest
from detectron2.data.datasets import register_coco_instances
from detectron2.engine import DefaultTrainer
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from text_det2 import InputError, TextDetector, model_zoo
from text_det2.engine.checkpoints import read_checkpoint

LITE, CASCADE = "General/pan_rcnn_lite.yaml", "General/cascade_lite.yaml"
SHORT = [
    *("MODEL.WEIGHTS", model_zoo.get_checkpoint_url(LITE), "MODEL.DEVICE", "cpu", "SEED", "1"),
    *("SOLVER.IMS_PER_BATCH", "2", "SOLVER.BASE_LR", "0.0001", "SOLVER.MAX_ITER", "2"),
]
both = pytest.mark.parametrize("name", [LITE, CASCADE])


def short(name):
    return [*SHORT, "MODEL.WEIGHTS", model_zoo.get_checkpoint_url(name)]


@pytest.fixture
def script(python):
    """`train_net` in a process of its own."""
    return partial(python, "train_net.py", "--config-file", f"configs/{LITE}")


def scores(folder):
    return json.loads((folder / "inference/user_0_val/user_0_val_scores.json").read_text())["text"]


def test_from_a_coco_file_to_a_resumed_run_to_detections(script, train_net, own_data, tmp_path):
    data, options = ["--train", *own_data, "--val", *own_data], [*SHORT, "OUTPUT_DIR", tmp_path]
    train_net(*data, *options)
    with pytest.raises(InputError, match="already holds a run"):
        train_net(*data, *options)
    done = script("--resume", *data, *options, "SOLVER.MAX_ITER", 4)
    assert "Starting training from iteration 2" in done.stdout
    final = read_checkpoint(tmp_path / "model_final.pth")
    moments = final["trainer"]["_trainer"]["optimizer"]["state"].values()
    assert (final["iteration"], max(state["step"] for state in moments)) == (3, 4)
    board = EventAccumulator(str(tmp_path)).Reload().Tags()
    assert {"loss_quad", "text/hmean"} <= set(board["scalars"])
    assert "user_0_val/0" in board["images"]

    best = read_checkpoint(tmp_path / "model_best.pth")["validation"]
    detector = TextDetector(tmp_path)
    assert detector.threshold == best["threshold"]
    counts = [len(found.instances) for found in detector.map(sorted(own_data[1].iterdir()))]
    assert counts == [2, 2, 2, 2, 0]

    results = train_net(
        "--eval-only", "--val", *own_data, "OUTPUT_DIR", tmp_path, "TEST.COCO_METRICS", True
    )
    assert scores(tmp_path / "evaluation")["hmean"] == pytest.approx(best["hmean"])
    assert results["bbox"]["AP50"] > 80
    assert results["segm"]["AP50"] > 80


@both
def test_two_processes_train_and_evaluate_as_one(name, python, train_net, own_data, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    loopback = socket.if_indextoname(1)
    # Each rank has one picture a step, and one of the five has no text.
    python(
        *("-m", "torch.distributed.run", "--nproc-per-node", 2),
        *("--master-addr", "127.0.0.1", "--master-port", port),
        *("train_net.py", "--config-file", f"configs/{name}"),
        *("--train", *own_data, "--val", *own_data, *short(name), "SOLVER.MAX_ITER", 8),
        *("OUTPUT_DIR", tmp_path),
        env=os.environ | {"GLOO_SOCKET_IFNAME": loopback},
    )
    evaluation = ["--eval-only", "--val", *own_data, "OUTPUT_DIR", tmp_path]
    train_net(*evaluation, config=model_zoo.get_config_file(name))
    assert scores(tmp_path / "evaluation")["best_hmean"] == scores(tmp_path)["best_hmean"] > 50


@both
def test_data_workers_run_without_fork(name, python, own_data, tmp_path):
    method = "forkserver" if "cascade" in name else "spawn"  # both pickle the loader
    (tmp_path / "as_on_macos.py").write_text(
        f"import multiprocessing\nmultiprocessing.set_start_method({method!r}, force=True)\n"
        "from text_det2.data.synthetic import register_synthetic\n"
        "register_synthetic('made', ['user_0_val'])\n"
    )
    done = python(
        *("train_net.py", "--config-file", f"configs/{name}"),
        *("--import", tmp_path / "as_on_macos.py", "--val", *own_data, *short(name)),
        *("DATASETS.TRAIN", "('user_0_val', 'made')", "DATASETS.TRAIN_SHARES", "[]"),
        *("DATALOADER.NUM_WORKERS", 1, "OUTPUT_DIR", tmp_path),
    )
    assert "total_loss" in done.stdout


def test_a_users_own_trunk(python, script, own_data, tmp_path):
    (tmp_path / "my_trunk.py").write_text(
        "from detectron2.modeling import BACKBONE_REGISTRY\n"
        "from text_det2.modeling import TimmTrunk\n"
        "BACKBONE_REGISTRY._do_register('mine', lambda cfg, shape: TimmTrunk('resnet10t'))\n"
    )
    imports, run = ["--import", tmp_path / "my_trunk.py"], tmp_path / "run"
    overrides = ["MODEL.WEIGHTS", "''", "MODEL.TRUNK.NAME", "mine", "OUTPUT_DIR", run]
    script(*imports, "--train", *own_data, *SHORT, *overrides)
    done = python("-m", "text_det2", "detect", own_data[1], "--model", run, *imports)
    assert len(done.stdout.splitlines()) == 5
    with pytest.raises(InputError, match="--import"):
        TextDetector(run)


def test_mistakes_end_with_a_message(script, train_net, own_data, tmp_path):
    with pytest.raises(InputError, match="There are no weights"):
        train_net("--eval-only", "--val", *own_data, "OUTPUT_DIR", tmp_path)
    done = script("--train", "absent.json", own_data[1], "OUTPUT_DIR", tmp_path, status=1)
    assert done.stderr.startswith("error: absent.json")


@pytest.mark.parametrize(("name", "loss"), [(LITE, "loss_mask"), (CASCADE, "loss_instances")])
def test_the_stock_trainer_runs_the_model(name, loss, own_data, tmp_path):
    register_coco_instances(f"stock_{loss}", {}, *map(str, own_data))
    cfg = model_zoo.get_config(name)
    cfg.merge_from_list([*short(name), "OUTPUT_DIR", str(tmp_path), "INPUT.MIN_SIZE_TRAIN", (128,)])
    cfg.DATASETS.TRAIN, cfg.DATASETS.TEST, cfg.SOLVER.MAX_ITER = (f"stock_{loss}",), (), 3
    trainer = DefaultTrainer(cfg)
    trainer.resume_or_load(resume=False)
    trainer.train()
    assert 0 < trainer.storage.history(loss).avg(3) < 1.5

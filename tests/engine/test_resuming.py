"""A run that is stopped, or killed at any moment, goes on as if it had not been."""

import random
import re
import subprocess
import sys
import time

import pytest

from text_det2 import TextTrainer, model_zoo, register_text_dataset
from text_det2.engine.checkpoints import read_checkpoint

CASCADE = "General/cascade_lite.yaml"


@pytest.fixture(scope="module")
def cascade_run(own_data):
    register_text_dataset("to_resume", *own_data)

    def build(folder, phases, steps):
        cfg = model_zoo.get_config(CASCADE, trained=True)
        cfg.merge_from_list(["MODEL.CASCADE.PHASES", phases, "OUTPUT_DIR", str(folder)])
        cfg.merge_from_list(["SOLVER.IMS_PER_BATCH", 2, "SOLVER.CHECKPOINT_PERIOD", 1])
        cfg.DATASETS.TRAIN, cfg.DATASETS.TRAIN_SHARES, cfg.DATASETS.TEST = ("to_resume",), [], ()
        cfg.SOLVER.MAX_ITER, cfg.SOLVER.WARMUP_ITERS = steps, 0
        trainer = TextTrainer(cfg)
        trainer.resume_or_load(resume=True)
        return trainer

    return build


def test_a_resumed_cascade_is_in_the_right_phase(cascade_run, tmp_path):
    phases = [[2, ["blocks"], 1], [2, ["lines", "instances"], 1], [1, ["english"], 1]]
    cascade_run(tmp_path, phases, 5).train()
    (tmp_path / "last_checkpoint").write_text("model_0000002.pth")
    resumed = cascade_run(tmp_path, phases, 5)
    resumed.train()
    steps = {
        name: [step for _, step in history.values()]
        for name, history in resumed.storage.histories().items()
        if name in ("loss_blocks", "loss_lines", "loss_instances", "loss_english")
    }
    assert steps == {"loss_instances": [3], "loss_english": [4]}


def test_the_last_phase_slows_the_shared_trunk_alone(cascade_run, tmp_path):
    moves = []
    for rate in (1.0, 0.1):
        trainer = cascade_run(tmp_path / str(rate), [[1, ["lines"], rate]], 1)
        nets = trainer.model.instance_networks
        # Muon's steps are of one length, whatever the batch.
        weights = max(nets.shared_parameters(), key=len), nets.lines[1].top[0].weight
        before = [weight.detach().clone() for weight in weights]
        trainer.train()
        moves.append([(a - b).norm().item() for a, b in zip(weights, before, strict=True)])
    assert [slow / quick for quick, slow in zip(*moves, strict=True)] == pytest.approx(
        [0.1, 1], rel=0.2
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["General/pan_rcnn_lite.yaml", CASCADE])
def test_twenty_kills(name, repository, own_data, tmp_path):
    command = [
        *(sys.executable, "-u", "train_net.py", "--config-file", f"configs/{name}", "--resume"),
        *("--train", *own_data, "MODEL.WEIGHTS", model_zoo.get_checkpoint_url(name)),
        *("SOLVER.IMS_PER_BATCH", "1", "SOLVER.CHECKPOINT_PERIOD", "1", "OUTPUT_DIR", tmp_path),
    ]
    rng, last = random.Random(0), -1
    for _ in range(20):
        with subprocess.Popen(command, cwd=repository, stdout=subprocess.PIPE, text=True) as run:
            start = next(
                re.search(r"from iteration (\d+)", x) for x in run.stdout if "from it" in x
            )
            for _ in range(2):  # so that one checkpoint is surely whole
                next(line for line in run.stdout if "Saving checkpoint" in line)
            time.sleep(rng.uniform(0, 0.3))
            run.kill()
        assert int(start[1]) == last + 1
        saved = read_checkpoint(tmp_path / (tmp_path / "last_checkpoint").read_text())
        last, trainer = saved["iteration"], saved["trainer"]
        assert trainer["hooks"]["LRScheduler"]["last_epoch"] == last + 1
        # A cascade's busiest weights, in the shared trunk, move at two steps in four.
        shared = sum(step % 4 in (1, 2) for step in range(last + 1))
        moments = trainer["_trainer"]["optimizer"]["state"].values()
        assert max(state["step"] for state in moments) == (
            max(shared, 1) if name == CASCADE else last + 1
        )

"""Fine-tuning in one call: a hold-out, a schedule that fits the time, and an export."""

import random
import time
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from detectron2.config import CfgNode
from detectron2.utils.events import EventStorage
from detectron2.utils.logger import setup_logger
from torch import nn

from ..atomic import write_file
from ..config.defaults import default_device
from ..data.datasets import register_records
from ..errors import InputError
from ..formats import read_labels
from .backend import export_model, load_trained, run_config
from .best import keep_if_best, validation_of
from .memory import keep_freed_memory
from .trainer import TextTrainer

EXPORT_FOLDER = "export"
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 200
_BATCH = 8
_RATE_SHARE = 1 / 3  # of the rate that the starting model was trained at
_TIMED_STEPS = 6


class Outcome(NamedTuple):
    held_out: int
    before: float  # F, each at the threshold that the held-out pictures choose
    after: float


def fine_tune(
    labels: Path,
    images: Path,
    output: Path,
    cfg: CfgNode,
    minutes: float,
    classes: list[str] | None = None,
) -> Outcome:
    """Train a model further into the new run folder `output`, and export the better one."""
    if output.exists() and any(output.iterdir()):
        raise InputError(f"{output} is not empty. Choose another --output.")
    keep_freed_memory()
    cfg.MODEL.DEVICE, cfg.OUTPUT_DIR = default_device(), str(output)
    held_out = _register_split(cfg, labels, images, classes)
    output.mkdir(parents=True, exist_ok=True)
    setup_logger(str(output))

    def score(model: nn.Module) -> float:
        results = TextTrainer.test(cfg, model)
        keep_if_best(cfg, model, results)
        validation = validation_of(results, cfg.DATASETS.TEST)
        assert validation is not None
        return validation.hmean

    before = score(load_trained(cfg))
    # The trainer would evaluate at its end too.
    unscored = cfg.clone()
    unscored.DATASETS.TEST = ()
    _fit_schedule(unscored, minutes)
    write_file(output / "config.yaml", unscored.dump().encode())
    trainer = TextTrainer(unscored)
    trainer.resume_or_load(resume=False)
    trainer.train()
    after = score(trainer.model)
    export_model(run_config(output), output / EXPORT_FOLDER)
    return Outcome(held_out, before, after)


def _register_split(cfg: CfgNode, labels: Path, images: Path, classes: list[str] | None) -> int:
    records = read_labels(labels, images, role="truth", classes=classes)
    with_text = [r for r in records if any(not region.ignore for region in r.regions)]
    if len(with_text) < 2:
        raise InputError(f"{labels}: fine-tuning needs two pictures with text, to hold one out.")
    count = min(max(1, round(_HELD_OUT_SHARE * len(records))), _MOST_HELD_OUT)
    # At least one picture with text goes to each side.
    first, last = random.Random(0).sample(with_text, 2)
    others = [record for record in records if record is not first and record is not last]
    random.Random(0).shuffle(others)
    name = f"fine_tuning_{uuid4().hex[:8]}"
    cfg.DATASETS.TRAIN, cfg.DATASETS.TEST = (f"{name}_fit",), (f"{name}_val",)
    cfg.DATASETS.TRAIN_SHARES, cfg.DATASETS.TRAIN_LINES = [], ()
    register_records(f"{name}_val", lambda: [first, *others[: count - 1]])
    register_records(f"{name}_fit", lambda: [last, *others[count - 1 :]])
    return count


def _fit_schedule(cfg: CfgNode, minutes: float) -> None:
    solver = cfg.SOLVER
    solver.IMS_PER_BATCH, solver.REFERENCE_WORLD_SIZE = min(solver.IMS_PER_BATCH, _BATCH), 0
    solver.BASE_LR *= _RATE_SHARE
    solver.LR_SCHEDULER_NAME, solver.STEPS = "WarmupCosineLR", ()
    solver.MAX_ITER = max(1, round(60 * minutes / _seconds_per_step(cfg)))
    solver.WARMUP_ITERS = solver.MAX_ITER // 20


def _seconds_per_step(cfg: CfgNode) -> float:
    trial = TextTrainer(cfg)
    trial.resume_or_load(resume=False)
    ends = []
    # From the middle of the run, where a model that takes turns has its usual ones.
    with EventStorage(cfg.SOLVER.MAX_ITER // 2) as storage:
        for _ in range(_TIMED_STEPS + 1):  # the first step is slow, and is left out
            trial.run_step()
            storage.step()
            ends.append(time.perf_counter())
    return (ends[-1] - ends[0]) / _TIMED_STEPS

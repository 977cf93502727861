"""Training and inference rates of Detectron2 models, on CUDA if there is a device.

DETECTRON2_DATASETS=... python benchmarks/training.py [--config NAME] [--steps N] [KEY VALUE]...

Training is timed with its data loading, and inference from file to polygons.
"""

import argparse
import tempfile
import time

from detectron2.data import DatasetCatalog
from detectron2.utils.events import EventStorage

from text_det2 import TextTrainer, model_zoo
from text_det2.engine.backend import WholePictureModel
from text_det2.engine.configuration import load_config
from text_det2.engine.memory import keep_freed_memory

_STRIDE = 7919  # a prime: the steps then fall on all of a cascade's phases and turns


def seconds_each(job, count: int) -> float:
    """The jobs on a GPU end by copying to the host, so it has finished when they return."""
    for number in range(-3, count):
        if number == 0:
            start = time.perf_counter()
        job(number)
    return (time.perf_counter() - start) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", default="General/pan_rcnn_lite.yaml")
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("overrides", nargs="*")
    arguments = parser.parse_args()
    keep_freed_memory()
    cfg = load_config(model_zoo.get_config_file(arguments.config), arguments.overrides)
    with tempfile.TemporaryDirectory() as cfg.OUTPUT_DIR, EventStorage() as storage:
        trainer = TextTrainer(cfg)
        trainer.resume_or_load(resume=False)

        def train(number: int) -> None:
            storage.iter = number * _STRIDE % cfg.SOLVER.MAX_ITER
            trainer.run_step()

        step = seconds_each(train, arguments.steps)
        batches = iter(trainer.build_train_loader(trainer.cfg))
        loading = seconds_each(lambda _: next(batches), arguments.steps)
    batch_size = trainer.cfg.SOLVER.IMS_PER_BATCH
    print(f"{cfg.MODEL.DEVICE} training: {batch_size / step:.1f} a second")
    print(f"data loading alone: {batch_size / loading:.1f} a second")

    model = WholePictureModel(cfg, trainer.model.eval(), cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST)
    records = DatasetCatalog.get("icdar2015_val")
    picture = seconds_each(lambda number: model([records[number % len(records)]]), arguments.steps)
    print(f"{cfg.MODEL.DEVICE} inference: {1 / picture:.1f} ICDAR 2015 pictures a second")


if __name__ == "__main__":
    main()

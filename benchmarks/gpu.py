"""Training and detection beside a stock Mask R-CNN R-50-FPN, at one picture size and batch.

python benchmarks/gpu.py [--device cpu --size 128 192 --batch 1 --seconds 0]

It needs no data set and downloads nothing. The pictures are generated and batched beforehand, so
training is timed without loading. Detection is one picture at one scale, from an array to outlines.
The lite models have their shipped weights, and the others random ones. With those, every proposal
goes through the box head and no word is found, so their detection leaves out the masks.
"""

import sys
import time
import traceback
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import count, cycle
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from detectron2.config import CfgNode, get_cfg
from detectron2.engine import AMPTrainer, SimpleTrainer
from detectron2.modeling import build_model
from detectron2.utils.events import EventStorage, get_event_storage
from torch.utils.data._utils.pin_memory import pin_memory

from text_det2 import TextMapper, add_text_config, model_zoo
from text_det2.data.dataset_dicts import to_dicts
from text_det2.engine.backend import backend_of, load_trained
from text_det2.engine.memory import keep_freed_memory
from text_det2.engine.optimizer import build_optimizer
from text_det2.families.backend import Backend
from text_det2.formats import ImageLabels
from text_det2.model_zoo import MODELS, model_folder
from text_det2.modeling.text_model import TextModel
from text_det2.modeling.turns import TakesTurns
from text_det2.runtime.onnx_backend import open_export
from text_det2.runtime.sessions import has_cuda
from text_det2.synth import Generator

STOCK = "Mask R-CNN R-50-FPN"
# Detectron2's COCO-InstanceSegmentation/mask_rcnn_R_50_FPN_1x.yaml, which only a built copy has.
_STOCK_MODEL = {
    "MASK_ON": True,
    "BACKBONE": {"NAME": "build_resnet_fpn_backbone"},
    "RESNETS": {"OUT_FEATURES": ["res2", "res3", "res4", "res5"]},
    "FPN": {"IN_FEATURES": ["res2", "res3", "res4", "res5"]},
    "ANCHOR_GENERATOR": {"SIZES": [[32], [64], [128], [256], [512]]},
    "RPN": {
        "IN_FEATURES": ["p2", "p3", "p4", "p5", "p6"],
        "PRE_NMS_TOPK_TRAIN": 2000,
        "PRE_NMS_TOPK_TEST": 1000,
        "POST_NMS_TOPK_TRAIN": 1000,
    },
    "ROI_HEADS": {"NAME": "StandardROIHeads", "IN_FEATURES": ["p2", "p3", "p4", "p5"]},
    "ROI_BOX_HEAD": {"NAME": "FastRCNNConvFCHead", "NUM_FC": 2, "POOLER_RESOLUTION": 7},
    "ROI_MASK_HEAD": {"NUM_CONV": 4},
}
CONFIGS = {"pan_rcnn_R_50": "ICDAR2015/pan_rcnn_R_50.yaml"} | {
    name: model.config for name, model in MODELS.items()
}
_ROUND = 3  # steps or pictures between readings of the clock: a cascade has three turns

Job = Callable[[], Any]
Record = dict[str, Any]


def config_of(name: str, arguments: Namespace) -> CfgNode:
    if name == STOCK:
        add_text_config(cfg := get_cfg())
        cfg.MODEL.merge_from_other_cfg(CfgNode(_STOCK_MODEL))
        cfg.MODEL.ROI_HEADS.NUM_CLASSES = 1
        cfg.MODEL.PIXEL_STD = [255.0] * 3  # or random weights would overflow
    else:
        cfg = model_zoo.get_config(CONFIGS[name], trained=name in MODELS)
    if name not in MODELS:
        cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST = 1.0
    cfg.MODEL.DEVICE, cfg.MODEL.TRUNK.PRETRAINED = arguments.device, False
    cfg.INPUT.AUGMENT.merge_from_list(["CROP_SIZE", arguments.size, "PICTURE_USES", 1])
    cfg.SOLVER.BASE_LR = 1e-9  # the weights stay as they are, and so does the work
    cfg.merge_from_list(arguments.overrides)
    return cfg


def generated(pictures: int) -> list[Record]:
    generator, rng = Generator(), np.random.default_rng(0)
    records = []
    for image, words in (generator(rng) for _ in range(pictures)):
        labels = ImageLabels("", words, image.shape[1], image.shape[0], path=Path("generated"))
        records.append(to_dicts([labels])[0] | {"image": image})
    return records


def rate(job: Job, arguments: Namespace) -> float:
    """Calls a second, after a first round."""

    def finish_round() -> float:
        for _ in range(_ROUND):
            job()
        if arguments.device != "cpu":
            torch.cuda.synchronize()
        return time.perf_counter()

    start, calls = finish_round(), _ROUND
    while (seconds := finish_round() - start) < arguments.seconds:
        calls += _ROUND
    return calls / seconds


def training(
    cfg: CfgNode, model: torch.nn.Module, records: list[Record], arguments: Namespace
) -> float:
    np.random.seed(0)
    samples = list(map(TextMapper(cfg), records[: arguments.batch]))
    turn_at = model.turn_by_step(cfg) if isinstance(model, TakesTurns) else lambda step: None

    @cache
    def batch_of(turn: str | None) -> Any:
        """As a loader's workers would give it."""
        collate = model.collator(cfg, turn) if isinstance(model, TextModel) else None
        batch = (collate or list)(samples)
        return batch if arguments.device == "cpu" else pin_memory(batch)

    batches = (batch_of(turn_at(get_event_storage().iter)) for _ in count())
    loop = AMPTrainer if cfg.SOLVER.AMP.ENABLED else SimpleTrainer
    trainer = loop(model.train(), batches, build_optimizer(cfg, model))
    # From the middle of the run, where a cascade's three main networks take turns.
    with EventStorage(cfg.SOLVER.MAX_ITER // 2) as trainer.storage:

        def step() -> None:
            trainer.run_step()
            trainer.storage.step()

        return len(samples) * rate(step, arguments)


def detection(backend: Backend, records: list[Record], arguments: Namespace) -> float:
    images = cycle(cv2.resize(record["image"], arguments.size[::-1]) for record in records[:_ROUND])
    return rate(lambda: backend(next(images), backend.settings.threshold), arguments)


def jobs(name: str, records: list[Record], arguments: Namespace) -> Iterator[tuple[str, Job]]:
    """Each of a model's rows, with what gives its pictures a second."""
    cfg, given = config_of(name, arguments), (records, arguments)
    torch.manual_seed(0)
    model = load_trained(cfg) if cfg.MODEL.WEIGHTS else build_model(cfg).eval()
    yield "detection, PyTorch", lambda: detection(backend_of(cfg, model), *given)
    if name in MODELS and (arguments.device == "cpu" or has_cuda()):
        export = partial(open_export, model_folder(name), arguments.device, torch.get_num_threads())
        yield "detection, ONNX Runtime", lambda: detection(export(), *given)
    yield "training", lambda: training(cfg, model, *given)


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--size", type=int, nargs=2, default=[640, 1024], help="multiples of 64")
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=1.0, help="for which each row is timed")
    parser.add_argument("overrides", nargs="*", help="for all, such as SOLVER.AMP.ENABLED True")
    arguments = parser.parse_args()
    keep_freed_memory()
    device = "CPU" if arguments.device == "cpu" else torch.cuda.get_device_name(arguments.device)
    print(f"{device}, PyTorch {torch.__version__}: {arguments.size}, batches of {arguments.batch}")
    if arguments.device != "cpu" and not has_cuda():
        print("This ONNX Runtime has no CUDA provider, so it has no rows.")
    print("| Model | Job | Pictures a second | Against Mask R-CNN |\n|---|---|---|---|")
    records, stock, failures = generated(max(arguments.batch, _ROUND)), {}, []

    @contextmanager
    def survived(row: str) -> Iterator[None]:
        try:
            yield
        except Exception:
            failures.append(row)
            print(f"| {row} | failed | |\n{traceback.format_exc(limit=-4)}", flush=True)

    for name in (STOCK, *CONFIGS):
        with survived(f"{name} | set-up"):
            for job, measure in jobs(name, records, arguments):
                with survived(row := f"{name} | {job}"):
                    speed, kind = measure(), job.partition(",")[0]
                    if name == STOCK:
                        stock[kind] = speed
                    ratio = speed / stock.get(kind, np.nan)
                    print(f"| {row} | {speed:.1f} | {ratio:.2f} × |", flush=True)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())

"""What `train_net.py` does with its arguments."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.data import DatasetCatalog
from detectron2.engine import default_setup, launch
from detectron2.evaluation import verify_results
from detectron2.utils import comm
from torch import distributed

from .. import plugin  # noqa: F401  (fills the registries that configs name)
from ..config import check_device
from ..data.datasets import register_text_dataset
from ..errors import InputError
from ..memory import keep_freed_memory
from ..user_code import import_user_modules
from .backend import load_trained, run_config
from .configuration import load_config
from .loaders import training_sets
from .trainer import TextTrainer


def main(args: argparse.Namespace) -> None:
    """Train or evaluate, in a process for each GPU or as one of torchrun's."""
    try:
        if distributed.is_torchelastic_launched():
            _run_under_torchrun(args)
        else:
            launch(run, args.num_gpus, args.num_machines, args.machine_rank, args.dist_url, (args,))
    except (InputError, FloatingPointError) as error:
        sys.exit(f"error: {error}")


def _run_under_torchrun(args: argparse.Namespace) -> None:
    on_cuda = load_config(args.config_file, args.opts).MODEL.DEVICE != "cpu"
    if on_cuda:
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if on_cuda else "gloo")
    try:
        # Detectron2 0.6 has no function that sets this.
        comm._LOCAL_PROCESS_GROUP, _ = distributed.new_subgroups(
            int(os.environ["LOCAL_WORLD_SIZE"])
        )
        run(args)
    finally:
        distributed.destroy_process_group()


def run(args: argparse.Namespace) -> dict[str, Any] | None:
    keep_freed_memory()
    import_user_modules(args.imports)
    cfg = _configure(args)
    if args.eval_only:
        return _evaluate(cfg, args)
    if not args.resume and Path(cfg.OUTPUT_DIR, "last_checkpoint").exists():
        raise InputError(
            f"{cfg.OUTPUT_DIR} already holds a run. Add --resume, or set another OUTPUT_DIR."
        )
    default_setup(cfg, args)
    trainer = TextTrainer(cfg)
    trainer.resume_or_load(resume=args.resume)
    return trainer.train()


def _evaluate(cfg: CfgNode, args: argparse.Namespace) -> dict[str, Any]:
    if not cfg.DATASETS.TEST:
        raise InputError("There is nothing to evaluate. Give --val LABELS IMAGES or DATASETS.TEST.")
    cfg.defrost()
    if Path(cfg.OUTPUT_DIR, "last_checkpoint").exists():
        if args.resume or not cfg.MODEL.WEIGHTS:
            trained = run_config(Path(cfg.OUTPUT_DIR)).MODEL
            cfg.MODEL.WEIGHTS = trained.WEIGHTS
            if "MODEL.ROI_HEADS.SCORE_THRESH_TEST" not in args.opts:
                cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST = trained.ROI_HEADS.SCORE_THRESH_TEST
        # Detectron2's set-up would overwrite the run's own config.yaml.
        cfg.OUTPUT_DIR = str(Path(cfg.OUTPUT_DIR, "evaluation"))
    cfg.freeze()
    model = load_trained(cfg)
    default_setup(cfg, args)
    results = TextTrainer.test(cfg, model)
    if comm.is_main_process():
        verify_results(cfg, results)
    return results


def _configure(args: argparse.Namespace) -> CfgNode:
    cfg = load_config(args.config_file, args.opts or [])
    if args.train:
        # The config's own sets, and its validation on them, are for another job.
        cfg.DATASETS.TRAIN, cfg.DATASETS.TRAIN_SHARES = _register("train", args.train), []
        if "DATASETS.TRAIN_LINES" not in args.opts:
            cfg.DATASETS.TRAIN_LINES = ()
        if "DATASETS.TEST" not in args.opts:
            cfg.DATASETS.TEST = ()
    if args.val:
        cfg.DATASETS.TEST = _register("val", args.val)
    for name in cfg.DATASETS.TEST + (() if args.eval_only else training_sets(cfg)):
        if name not in DatasetCatalog:
            raise InputError(f"No data set is registered as {name!r}. See datasets/README.md.")
        if not DatasetCatalog.get(name):  # reads the labels now, not after hours of training
            raise InputError(f"The data set {name} has no pictures.")
    check_device(cfg.MODEL.DEVICE)
    cfg.freeze()
    return cfg


def _register(role: str, pairs: list[list[str]]) -> tuple[str, ...]:
    names = tuple(f"user_{index}_{role}" for index in range(len(pairs)))
    for name, (labels, images) in zip(names, pairs, strict=True):
        register_text_dataset(name, labels, images)
    return names

"""What `train_net.py` does with its arguments."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from detectron2.config import CfgNode
from detectron2.data import DatasetCatalog
from detectron2.engine import default_setup, launch
from detectron2.evaluation import verify_results
from detectron2.utils import comm
from torch import distributed, multiprocessing

from ..config.defaults import check_device
from ..data.datasets import register_text_dataset
from ..errors import InputError
from ..user_code import import_user_modules
from .backend import load_trained, run_config
from .best import set_aside_outdated_best
from .configuration import check_registered, load_config
from .loaders import training_sets
from .memory import keep_freed_memory
from .resuming import check_resumable, holds_run
from .trainer import TextTrainer


def main(args: argparse.Namespace) -> None:
    """Train or evaluate, in a process for each GPU or as one of torchrun's."""
    if distributed.is_torchelastic_launched():
        return _with_messages(_run_under_torchrun, args)
    if args.num_gpus > max(1, count := torch.cuda.device_count()):
        sys.exit(f"error: PyTorch finds {count} GPUs. For several processes on CPUs, use torchrun.")
    machines = args.num_machines, args.machine_rank, args.dist_url
    try:
        launch(_with_messages, args.num_gpus, *machines, (run, args))
    except multiprocessing.ProcessExitedException as error:  # which has said why
        sys.exit(f"error: {error}")


def _with_messages(job: Callable[[argparse.Namespace], object], args: argparse.Namespace) -> None:
    try:
        job(args)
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
    if holds_run(Path(cfg.OUTPUT_DIR)):
        if not args.resume:
            raise InputError(
                f"{cfg.OUTPUT_DIR} already holds a run. Add --resume, or set another OUTPUT_DIR."
            )
        check_resumable(cfg)
    comm.synchronize()  # every rank has read the folder before the first writes to it
    default_setup(cfg, args)
    if comm.is_main_process():
        set_aside_outdated_best(cfg)
    if Path(cfg.OUTPUT_DIR, "last_checkpoint").exists():  # which would overwrite the download
        cfg.merge_from_list(["MODEL.TRUNK.PRETRAINED", False])
    trainer = TextTrainer(cfg)
    trainer.resume_or_load(resume=args.resume)
    return trainer.train()


def _evaluate(cfg: CfgNode, args: argparse.Namespace) -> dict[str, Any]:
    if not cfg.DATASETS.TEST:
        raise InputError("There is nothing to evaluate. Give --val LABELS IMAGES or DATASETS.TEST.")
    cfg.defrost()
    if holds_run(folder := Path(cfg.OUTPUT_DIR)):
        if args.resume or not _names_other_weights(cfg, args):
            trained = run_config(folder).MODEL
            cfg.MODEL.WEIGHTS = trained.WEIGHTS
            if "MODEL.ROI_HEADS.SCORE_THRESH_TEST" not in args.opts:
                cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST = trained.ROI_HEADS.SCORE_THRESH_TEST
        # Detectron2's set-up would overwrite the run's own config.yaml.
        cfg.OUTPUT_DIR = str(folder / "evaluation")
    cfg.freeze()
    model = load_trained(cfg)
    default_setup(cfg, args)
    results = TextTrainer.test(cfg, model)
    if comm.is_main_process():
        verify_results(cfg, results)
    return results


def _names_other_weights(cfg: CfgNode, args: argparse.Namespace) -> bool:
    """A run's config names the weights that it started from, and those are not the ones meant."""
    saved = Path(cfg.OUTPUT_DIR, "config.yaml")
    if "MODEL.WEIGHTS" in args.opts or not saved.is_file():
        return bool(cfg.MODEL.WEIGHTS)
    return cfg.MODEL.WEIGHTS not in ("", load_config(saved).MODEL.WEIGHTS)


def _configure(args: argparse.Namespace) -> CfgNode:
    cfg = load_config(args.config_file, args.opts or [])
    check_registered(cfg)
    if args.train:
        # The config's own sets, and its validation on them, are for another job.
        cfg.DATASETS.TRAIN = _register("train", args.train, args.classes)
        for key in ("DATASETS.TRAIN_SHARES", "DATASETS.TRAIN_LINES", "DATASETS.TEST"):
            if key not in args.opts:
                cfg.merge_from_list([key, ()])
    if args.val:
        cfg.DATASETS.TEST = _register("val", args.val, args.classes)
    for name in cfg.DATASETS.TEST + (() if args.eval_only else training_sets(cfg)):
        if name not in DatasetCatalog:
            raise InputError(f"No data set is registered as {name!r}. See datasets/README.md.")
        if not DatasetCatalog.get(name):  # reads the labels now, not after hours of training
            raise InputError(f"The data set {name} has no pictures.")
    check_device(cfg.MODEL.DEVICE)
    cfg.freeze()
    return cfg


def _register(role: str, pairs: list[list[str]], classes: list[str] | None) -> tuple[str, ...]:
    names = tuple(f"user_{index}_{role}" for index in range(len(pairs)))
    for name, (labels, images) in zip(names, pairs, strict=True):
        register_text_dataset(name, labels, images, classes=classes)
    return names

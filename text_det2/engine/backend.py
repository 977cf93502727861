"""Detectron2 models behind the runtime, so that evaluation and `detect` are the same code."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from detectron2.config import CfgNode
from detectron2.modeling import build_model
from torch import nn

from ..config.defaults import check_device, default_device, fill_colour
from ..data.pictures import page_of
from ..errors import InputError
from ..families import Family, Look, Runner
from ..families.backend import Backend, Settings
from ..families.manifest import is_run_folder
from ..layout.direction import directed
from ..modeling.instances import to_instances, to_words
from ..modeling.stages import STAGES, array_runner, stages_of
from ..pictures.images import read_image
from ..search.pyramid import find_words
from .best import BEST_CHECKPOINT, read_best
from .checkpoints import StrictCheckpointer
from .configuration import check_registered, load_config


def _settings(cfg: CfgNode, size_multiple: int) -> Settings:
    return Settings(
        threshold=cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST,
        sizing=cfg.TEST.SIZING,
        short_side=cfg.INPUT.MIN_SIZE_TEST,
        max_side=cfg.INPUT.MAX_SIZE_TEST,
        shape=cfg.TEST.SHAPE,
        size_multiple=max(1, size_multiple),
        fill=fill_colour(cfg),
        most_enlarged=cfg.TEST.MOST_ENLARGED,
    )


def backend_of(cfg: CfgNode, model: nn.Module) -> Backend:
    """Runs any Detectron2 detector that is in evaluation mode."""
    if (stages := stages_of(cfg, model)) is None:
        settings = _settings(cfg, model.backbone.size_divisibility)
        return Backend(settings, _WholeModel(model, cfg.INPUT.FORMAT == "BGR"), model)
    run = array_runner(stages.family, stages, next(model.parameters()).device)
    return Backend(_settings(cfg, stages.size_multiple), stages.family, run)


class _WholeModel(Family):
    """A model of no family, such as a stock Mask R-CNN. Its runner is the model itself."""

    stages = property(lambda _: {})

    def __init__(self, model: nn.Module, wants_bgr: bool) -> None:
        predictor = getattr(getattr(model, "roi_heads", None), "box_predictor", None)
        self._predictor = vars(predictor) if hasattr(predictor, "test_score_thresh") else {}
        self._wants_bgr, self._one_at_a_time = wants_bgr, threading.Lock()

    @torch.no_grad()
    def look(self, image: np.ndarray, run: Runner, threshold: float) -> Look:
        pixels = np.array(image[..., ::-1] if self._wants_bgr else image, dtype=np.float32)
        with self._one_at_a_time:
            usual = dict(self._predictor)
            self._predictor["test_score_thresh"] = threshold
            try:
                (output,) = run([{"image": torch.from_numpy(pixels).permute(2, 0, 1)}])
            finally:
                self._predictor.update(usual)
        instances = output["instances"]
        return Look(to_words(instances[instances.scores >= threshold]))


class WholePictureModel(nn.Module):
    """For Detectron2's evaluation loop: reads each record's picture and searches all of it."""

    def __init__(self, cfg: CfgNode, model: nn.Module, threshold: float) -> None:
        super().__init__()
        self.model = model
        self.training = model.training  # the loop restores the mode that it finds here
        self.backend = backend_of(cfg, model)
        self.threshold = threshold
        self.full_masks = cfg.TEST.FULL_MASKS or cfg.TEST.COCO_METRICS

    def forward(self, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
        outputs = []
        for record in records:
            image = read_image(page_of(record))
            words = directed(find_words(self.backend, image, self.threshold))
            size = (image.shape[0], image.shape[1])
            instances = to_instances(words, size, torch.device("cpu"), masks=self.full_masks)
            outputs.append({"instances": instances})
        return outputs


def load_trained(cfg: CfgNode) -> nn.Module:
    """The model of `cfg` with all of MODEL.WEIGHTS in it, in evaluation mode."""
    if not cfg.MODEL.WEIGHTS:
        raise InputError("There are no weights to run. Set MODEL.WEIGHTS to a checkpoint.")
    check_registered(cfg)
    model = build_model(cfg).eval()
    StrictCheckpointer(model).load(cfg.MODEL.WEIGHTS)
    return model


def run_config(folder: Path) -> CfgNode:
    """The config of a training run, with its best checkpoint on validation data, or its latest."""
    if not is_run_folder(folder):
        raise InputError(f"{folder}: not a training run's folder, since it has no config.yaml")
    cfg = load_config(folder / "config.yaml")
    if best := read_best(folder):
        cfg.MODEL.WEIGHTS = str(folder / BEST_CHECKPOINT)
        cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST = best.threshold
        return cfg
    marker = folder / "last_checkpoint"
    if not marker.is_file():
        raise InputError(f"{folder}: this run has not saved a checkpoint yet")
    cfg.MODEL.WEIGHTS = str(folder / marker.read_text(encoding="utf-8").strip())
    return cfg


def open_checkpoint(cfg: CfgNode, device: str | None, threads: int) -> Backend:
    cfg.MODEL.DEVICE = device or default_device()  # not the one that it was trained on
    check_device(cfg.MODEL.DEVICE)
    torch.set_num_threads(threads)
    return backend_of(cfg, load_trained(cfg))


def export_model(cfg: CfgNode, folder: Path, int8: Sequence[Path] = ()) -> None:
    """Write the model of `cfg`, with the weights of MODEL.WEIGHTS, into `folder` as ONNX.

    Given folders of pictures as `int8`, a CPU runs its trunk in eight bits, calibrated on them.
    """
    from ..export.graphs import write_export  # after PyTorch, onnx takes seconds to import

    cfg = cfg.clone()
    cfg.merge_from_list(["MODEL.DEVICE", "cpu"])
    model = load_trained(cfg)
    if (stages := stages_of(cfg, model)) is None:
        raise InputError(
            f"Only a model of a family ({', '.join(STAGES)}) can be exported. "
            "`detect --model` runs any other from its run folder."
        )
    write_export(stages, _settings(cfg, stages.size_multiple), folder, int8)

"""Detectron2 models behind the runtime, so that evaluation and `detect` are the same code."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from detectron2.config import CfgNode
from detectron2.modeling import build_model
from torch import nn

from .. import model_zoo
from ..config import check_device, default_device, fill_colour
from ..data.pictures import page_of
from ..decoding.instance import Look
from ..errors import InputError
from ..modeling import PanRCNN, QuadROIHeads, TextCascade
from ..modeling.instances import to_instances, to_words
from ..runtime.cascade_backend import CascadeBackend
from ..runtime.images import read_image
from ..runtime.models import is_run_folder
from ..runtime.search import find_lines
from ..runtime.settings import Backend, Settings
from ..runtime.shipped import MODELS
from .best import BEST_CHECKPOINT, read_best
from .checkpoints import StrictCheckpointer
from .configuration import check_registered, load_config


def settings_of(cfg: CfgNode, model: nn.Module) -> Settings:
    first = model.block_fcn if isinstance(model, TextCascade) else model.backbone
    return Settings(
        threshold=cfg.MODEL.ROI_HEADS.SCORE_THRESH_TEST,
        sizing=cfg.TEST.SIZING,
        short_side=cfg.INPUT.MIN_SIZE_TEST,
        max_side=cfg.INPUT.MAX_SIZE_TEST,
        shape=cfg.TEST.SHAPE,
        size_multiple=max(1, first.size_divisibility),
        fill=fill_colour(cfg),
        has_text_map=getattr(getattr(model, "roi_heads", None), "text_map", None) is not None,
    )


def backend_of(cfg: CfgNode, model: nn.Module) -> Backend:
    """Runs any Detectron2 detector that is in evaluation mode."""
    if isinstance(model, TextCascade):
        return CascadeBackend(settings_of(cfg, model), model.decoder, model.stages, is_export=False)
    return RCNNBackend(cfg, model)


class RCNNBackend:
    is_export = False

    def __init__(self, cfg: CfgNode, model: nn.Module) -> None:
        self.settings = settings_of(cfg, model)
        self.model = model
        self.wants_bgr = cfg.INPUT.FORMAT == "BGR"
        self._one_at_a_time = threading.Lock()

    @torch.no_grad()
    def __call__(self, image: np.ndarray, threshold: float) -> Look:
        pixels = np.array(image[..., ::-1] if self.wants_bgr else image, dtype=np.float32)
        inputs = [{"image": torch.from_numpy(pixels).permute(2, 0, 1)}]
        heads = getattr(self.model, "roi_heads", None)
        with self._one_at_a_time:
            if isinstance(self.model, PanRCNN) and isinstance(heads, QuadROIHeads):
                return self.model.look(inputs[0], threshold)
            with _having(getattr(heads, "box_predictor", None), "test_score_thresh", threshold):
                instances = self.model(inputs)[0]["instances"]
        return Look(to_words(instances[instances.scores >= threshold]))


@contextmanager
def _having(owner: object, name: str, value: float) -> Iterator[None]:
    """Sets an attribute for a while, if `owner` has it."""
    attributes = vars(owner) if hasattr(owner, name) else {}
    before, attributes[name] = attributes.get(name), value
    try:
        yield
    finally:
        attributes[name] = before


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
            words = list(chain.from_iterable(find_lines(self.backend, image, self.threshold)))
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


def trained_config(model: str | Path) -> CfgNode:
    """The config, with weights, of a shipped model or a run folder."""
    if model in MODELS:
        return model_zoo.get_config(MODELS[str(model)].config, trained=True)
    return run_config(Path(model))


def open_checkpoint(model: str | Path, device: str | None, threads: int) -> Backend:
    cfg = trained_config(model)
    cfg.MODEL.DEVICE = device or default_device()  # not the one that it was trained on
    check_device(cfg.MODEL.DEVICE)
    torch.set_num_threads(threads)
    return backend_of(cfg, load_trained(cfg))

"""The plugin's keys in a Detectron2 config."""

import copy
import functools
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import cv2
import torch
from detectron2.config import CfgNode

from ..errors import InputError
from .keys import KEYS
from .rules import FINITE, SHARE

_MOST_WORKERS = 16  # each holds a pool of pictures


def default_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def default_workers() -> int:
    """A GPU is fed by its share of the cores. On a CPU, loading is a tenth of the work."""
    cores, gpus = cv2.getNumberOfCPUs(), torch.cuda.device_count()
    return min(max(cores // gpus - 1, 1), _MOST_WORKERS) if gpus else cores // 10


def check_device(device: str) -> None:
    try:
        kind = torch.device(device).type
    except RuntimeError as error:
        raise InputError(f"{device!r} is no device of PyTorch's, such as cpu or cuda.") from error
    if kind == "cuda" and not torch.cuda.is_available():
        raise InputError(f"The device is {device}, but PyTorch finds no CUDA device.")


def add_text_config(cfg: CfgNode) -> None:
    """
    Args:
        cfg: Detectron2's config. It gains the keys of docs/config.md, and its MODEL.DEVICE
            and DATALOADER.NUM_WORKERS become what suits this machine.
    """
    cfg.MODEL.DEVICE, cfg.DATALOADER.NUM_WORKERS = default_device(), default_workers()
    for key, (default, *_) in KEYS.items():
        *groups, name = key.split(".")
        node = functools.reduce(lambda node, group: node.setdefault(group, CfgNode()), groups, cfg)
        node[name] = copy.deepcopy(default)


def check_values(cfg: CfgNode) -> None:
    for key, (_, *rules) in (KEYS | {"MODEL.ROI_HEADS.SCORE_THRESH_TEST": (0, SHARE)}).items():
        for rule in (*rules, FINITE):
            if not rule.holds(value := value_of(cfg, key)):
                raise InputError(f"{key} is {value!r}, but must {rule.wording}.")


def all_keys(node: CfgNode, prefix: str = "") -> Iterator[str]:
    for key, value in node.items():
        if isinstance(value, CfgNode):
            yield from all_keys(value, f"{prefix}{key}.")
        else:
            yield prefix + key


def value_of(cfg: CfgNode, key: str) -> Any:
    return functools.reduce(getattr, key.split("."), cfg)


def fields_of(node: CfgNode, dataclass: type | None = None) -> dict[str, Any]:
    """A node's keys as keyword arguments: all of them, or those that are a dataclass's fields."""
    keys = {field.name.upper() for field in fields(dataclass)} if dataclass else node
    return {key.lower(): value for key, value in node.items() if key in keys}


def fill_colour(cfg: CfgNode) -> list[int]:
    """The RGB colour that a network takes for nothing."""
    mean = [round(value) for value in cfg.MODEL.PIXEL_MEAN]
    return mean[::-1] if cfg.INPUT.FORMAT == "BGR" else mean

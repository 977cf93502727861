"""The values that the plugin's keys may have, so that a mistake is named before a run starts."""

import functools
import math
from collections.abc import Iterator
from typing import Any

from detectron2.config import CfgNode, get_cfg

from .config import add_text_config
from .errors import InputError

_CHOICES = {
    "MODEL.TEXT_RPN.LOSS": ("sampled", "quality_focal"),
    "MODEL.QUAD_HEAD.LOSS_UNITS": ("box", "word"),
    "MODEL.TEXT_MASK_HEAD.FRAME": ("box", "quad"),
    "SOLVER.OPTIMIZER": ("SGD", "AdamW", "Muon"),
    "TEST.SIZING": ("short_side", "pyramid"),
    "TEST.SHAPE": ("", "quad", "polygon"),
}
_LENGTHS = {
    "MODEL.PAN.GAU_KERNELS": (2,),
    "MODEL.QUAD_HEAD.SCORE_RAMP": (0, 2),
    "MODEL.QUAD_REFINER.POOLER_SIZE": (2,),
    "MODEL.QUAD_REFINER.SCORE_RANGE": (2,),
    "MODEL.TEXT_MASK_HEAD.POOLER_SIZE": (2,),
    "MODEL.CASCADE.BLOCK_WIDTHS": (3,),
    "MODEL.CASCADE.LINE_WIDTHS": (3,),
    "MODEL.CASCADE.SCALE_LOSS_WEIGHTS": (2,),
    "MODEL.CASCADE.QUALITY_RAMP": (0, 2),
    "MODEL.CASCADE.TRAIN_CROP_SIZE": (2,),
    "MODEL.CASCADE.SCORE_WEIGHTS": (3,),
    "MODEL.CASCADE.BLOCKS.CROP_SIDE": (2,),
    "MODEL.CASCADE.INSTANCES.CROP_SIZE": (0, 2),
    "MODEL.CASCADE.INSTANCES.MARGINS": (2,),
    "MODEL.CASCADE.TARGETS.WIDTH_NOISE": (2,),
    "MODEL.CASCADE.TARGETS.END_NOISE": (2,),
    "INPUT.AUGMENT.CROP_SIZE": (0, 2),
    "INPUT.AUGMENT.SCALE_RANGE": (2,),
}
# These keys are known by how their names end.
_FRACTIONS = (
    *("THRESH", "THRESHOLD", "SCORE_THRESH_TEST", "MIN_SCORE_TEST", "SCORE_RANGE", "SCORE_WEIGHT"),
    *("_RAMP", "_OVERLAP", "_SHARE", "_LINES", "LEAST_SIZE", "_COVERAGE", "ON_WORD", "MIN_VISIBLE"),
    *("DISTANT", "_FIT", "_FILL", "_POWER"),
)
_COUNTS = (
    *("CHANNELS", "DILATIONS", "KERNELS", "_DIM", "_WIDTHS", "RESOLUTION", "CLOSING"),
    *("POOLER_SIZE", "CROP_SIZE", "CROP_SIDE", "_PER_IMAGE", "_PER_PROPOSAL", "_USES"),
)
_RANGES = ("_RAMP", "_RANGE", "CROP_SIDE", "WIDTH_NOISE")


def all_keys(node: CfgNode, prefix: str = "") -> Iterator[str]:
    for key, value in node.items():
        if isinstance(value, CfgNode):
            yield from all_keys(value, f"{prefix}{key}.")
        else:
            yield prefix + key


def value_of(cfg: CfgNode, key: str) -> Any:
    return functools.reduce(getattr, key.split("."), cfg)


def check_values(cfg: CfgNode) -> None:
    for key in (*_own_keys(), "MODEL.ROI_HEADS.SCORE_THRESH_TEST"):
        value = value_of(cfg, key)
        if rule := _broken_rule(key, value):
            raise InputError(f"{key} is {value!r}, but must {rule}.")


def _own_keys() -> list[str]:
    cfg = get_cfg()
    stock = set(all_keys(cfg))
    add_text_config(cfg)
    return [key for key in all_keys(cfg) if key not in stock]


def _broken_rule(key: str, value: Any) -> str | None:
    if key in _CHOICES and value not in _CHOICES[key]:
        return f"be one of {_CHOICES[key]}"
    items = value if isinstance(value, list | tuple) else [value]
    numbers = [item for item in items if isinstance(item, int | float)]
    if key in _LENGTHS and not (numbers == list(items) and len(numbers) in _LENGTHS[key]):
        return f"list {' or '.join(map(str, _LENGTHS[key]))} numbers"
    if key.endswith(_FRACTIONS) and not all(0 <= number <= 1 for number in numbers):
        return "be from 0 to 1"
    if key.endswith(_COUNTS) and not all(isinstance(n, int) and n > 0 for n in numbers):
        return "be whole and above 0"
    if key.endswith("_POWER") and not value:
        return "be above 0"
    if not all(0 <= number < math.inf for number in numbers):
        return "be finite and not negative"
    if key.endswith(_RANGES) and numbers != sorted(numbers):
        return "have the lower number first"
    if key.endswith("_RAMP") and len(set(numbers)) == 1:
        return "have two different numbers"
    return None

"""The plugin's config keys. docs/config.md describes each one."""

from dataclasses import asdict
from typing import Any

import torch
from detectron2.config import CfgNode

from .decoding.cascade import CascadeDecoder
from .errors import InputError


def default_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def check_device(device: str) -> None:
    try:
        kind = torch.device(device).type
    except RuntimeError as error:
        raise InputError(f"{device!r} is no device of PyTorch's, such as cpu or cuda.") from error
    if kind == "cuda" and not torch.cuda.is_available():
        raise InputError(f"The device is {device}, but PyTorch finds no CUDA device.")


def fields_of(node: CfgNode) -> dict[str, Any]:
    """A node's keys as keyword arguments."""
    return {key.lower(): value for key, value in node.items()}


def _node_of(options: Any) -> CfgNode:
    """The inverse of `fields_of`, for a dataclass. Sequences become lists, as YAML gives them."""
    fields = asdict(options).items()
    return CfgNode({k.upper(): list(v) if isinstance(v, tuple) else v for k, v in fields})


def fill_colour(cfg: CfgNode) -> list[int]:
    """The RGB colour that a network takes for nothing."""
    mean = [round(value) for value in cfg.MODEL.PIXEL_MEAN]
    return mean[::-1] if cfg.INPUT.FORMAT == "BGR" else mean


def add_text_config(cfg: CfgNode) -> None:
    """Add text_det2's keys to `cfg`, and choose CUDA only if there is a device for it."""
    cfg.MODEL.DEVICE = default_device()
    _add_model_keys(cfg.MODEL)
    _add_cascade_keys(cfg.MODEL)
    _add_input_keys(cfg.INPUT)

    cfg.DATASETS.TRAIN_SHARES = []
    cfg.DATASETS.TRAIN_LINES = ()
    cfg.DATASETS.TRAIN_ENGLISH = ("synthetic",)
    cfg.SOLVER.OPTIMIZER = "SGD"
    cfg.SOLVER.MAX_GRADIENT_NORM = 0.0

    cfg.TEST.SIZING = "short_side"
    cfg.TEST.SHAPE = ""
    cfg.TEST.FULL_MASKS = False
    cfg.TEST.LOWEST_THRESHOLD = 0.2
    cfg.TEST.COCO_METRICS = False


def _add_model_keys(model: CfgNode) -> None:
    model.INIT_STD = 0.01
    model.DONT_CARE_OVERLAP = 0.4
    model.CHANNELS_LAST = False

    trunk = model.TRUNK = CfgNode()
    trunk.NAME = "resnet50.a1_in1k"
    trunk.PRETRAINED = True
    trunk.FROZEN_NORM = True

    pan = model.PAN = CfgNode()
    pan.CHANNELS = 256
    pan.DILATIONS = [3, 6, 12]
    pan.GAU_KERNELS = [3, 3]
    pan.NORM = ""

    rpn = model.TEXT_RPN = CfgNode()
    rpn.SEPARABLE = False
    rpn.NORM = ""
    rpn.LOSS = "sampled"
    rpn.BEST_ANCHORS = 1
    rpn.CANDIDATES_PER_PROPOSAL = 6
    rpn.LEVEL_NMS_THRESH = []
    rpn.MIN_SCORE_TEST = 0.0
    rpn.PROPOSALS_PER_MEGAPIXEL = 0

    quad = model.QUAD_HEAD = CfgNode()
    quad.SKIP_ROI_ALIGN = True
    quad.POOLER_RESOLUTION = 7
    quad.POOLER_SAMPLING_RATIO = 2
    quad.RES5 = "resnet50.a1_in1k"
    quad.CONV_DIM = 64
    quad.FC_DIM = 256
    quad.NORM = ""
    quad.OFFSET_SCALE = 10.0
    quad.SMOOTH_L1_BETA = 1.0
    quad.LOSS_WEIGHT = 1.0
    quad.LOSS_UNITS = "box"
    quad.SCORE_RAMP = []
    quad.LONG_ASPECT = 0.0
    quad.PROPOSAL_SCORE_WEIGHT = 0.0
    quad.TRUTH_COPIES = 1
    quad.TRUTH_JITTER = 0.0

    refiner = model.QUAD_REFINER = CfgNode()
    refiner.ENABLED = False
    refiner.POOLER_SIZE = [6, 12]
    refiner.CONV_DIM = 32
    refiner.FC_DIM = 128
    refiner.LOSS_WEIGHT = 0.5
    refiner.QUADS_PER_IMAGE = 6
    refiner.SCORE_RANGE = [0.25, 0.8]
    refiner.NMS_THRESH = 0.6
    refiner.PASSES = 2
    refiner.SCORE_WEIGHT = 0.5

    text_map = model.TEXT_MAP = CfgNode()
    text_map.ENABLED = False
    text_map.CONV_DIM = 16
    text_map.LOSS_WEIGHT = 1.0
    text_map.SCORE_WEIGHT = 0.5
    text_map.PAGE_POWER = 0.6
    text_map.RESCUED_FIT = 0.6

    mask = model.TEXT_MASK_HEAD = CfgNode()
    mask.FRAME = "box"
    mask.POOLER_SIZE = [8, 16]
    mask.MARGIN = 0.2
    mask.MIN_THICKNESS = 0.0
    mask.STRAIGHT_FILL = 0.0
    mask.NUM_CONV = 4
    mask.CONV_DIM = 256
    mask.NORM = ""
    mask.LOSS_WEIGHT = 0.03125
    mask.MASKS_PER_IMAGE = 64


def _add_cascade_keys(model: CfgNode) -> None:
    cascade = model.CASCADE = CfgNode()
    cascade.BLOCK_WIDTHS = [512, 256, 128]
    cascade.LINE_WIDTHS = [512, 256, 128]
    cascade.SKIPS = False
    cascade.PHASES = [
        [0.4, ["blocks"], 1.0],
        [0.4, ["lines", "instances"], 1.0],
        [0.15, ["lines", "instances"], 0.1],
        [0.05, ["english"], 1.0],
    ]
    cascade.SCALE_LOSS_WEIGHTS = [1.0, 0.1]
    cascade.DICE_WEIGHT = 0.0
    cascade.QUALITY_RAMP = []
    cascade.TRAIN_CROP_SIZE = [160, 160]
    cascade.CROPS_PER_IMAGE = 8
    cascade.MINED_SHARE = 0.0

    decoder = CascadeDecoder()
    cascade.SCORE_WEIGHTS = list(decoder.score_weights)
    cascade.ENGLISH_THRESH = decoder.english_threshold
    cascade.BLOCKS = _node_of(decoder.blocks)
    cascade.LINES = _node_of(decoder.lines)
    cascade.INSTANCES = _node_of(decoder.instances)

    targets = cascade.TARGETS = CfgNode()
    targets.DILATION = 0.1
    targets.LINE_WIDTH = 0.6
    targets.LINE_END_GAP = 0.1
    targets.LEAST_CHARACTERS = 3
    targets.TEXT_WEIGHT = 1.0
    targets.WIDTH_NOISE = [0.2, 0.7]
    targets.END_NOISE = [0.3, 0.12]
    targets.BROKEN_LINES = 0.1
    targets.NEGATIVE_LINES = 0.1


def _add_input_keys(inputs: CfgNode) -> None:
    augment = inputs.AUGMENT = CfgNode()
    augment.CROP_SIZE = []
    augment.SCALE_RANGE = [0.5, 2.0]
    augment.ON_WORD = 0.8
    augment.ROTATIONS = []
    augment.SHEAR = 0.0
    augment.COLOUR = 0.0
    augment.MIN_VISIBLE = 0.6
    augment.MIN_HEIGHT = 0.0
    augment.DISTANT = 0.0
    augment.PICTURE_USES = 1

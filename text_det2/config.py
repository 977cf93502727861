"""The plugin's config keys. Their defaults are the PAN paper's, where it gives any."""

import torch
from detectron2.config import CfgNode

from .errors import InputError

CHOICES = {
    "MODEL.TEXT_RPN.LOSS": ("sampled", "quality_focal"),
    "MODEL.QUAD_HEAD.LOSS_UNITS": ("box", "word"),
    "MODEL.TEXT_MASK_HEAD.FRAME": ("box", "quad"),
    "SOLVER.OPTIMIZER": ("SGD", "AdamW", "Muon"),
    "TEST.SIZING": ("short_side", "pyramid"),
    "TEST.SHAPE": ("", "quad", "polygon"),
}


def default_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def check_device(device: str) -> None:
    if device.startswith("cuda") and not torch.cuda.is_available():
        raise InputError(f"The device is {device}, but PyTorch finds no CUDA device.")


def add_text_config(cfg: CfgNode) -> None:
    """Add text_det2's keys to `cfg`, and choose CUDA only if there is a device for it."""
    cfg.MODEL.DEVICE = default_device()
    _add_model_keys(cfg.MODEL)
    _add_input_keys(cfg.INPUT)

    # Each training set's share of the samples. Empty: every picture is equally likely.
    cfg.DATASETS.TRAIN_SHARES = []
    cfg.SOLVER.OPTIMIZER = "SGD"
    # Clips the norm of the whole gradient. 0 is off.
    cfg.SOLVER.MAX_GRADIENT_NORM = 0.0

    # "short_side" resizes by INPUT.MIN_SIZE_TEST. "pyramid" chooses scales and tiles by itself.
    cfg.TEST.SIZING = "short_side"
    # Which outline is the result: the "quad" or the mask's "polygon". Empty: detection gives
    # both, and each data set is scored by its own custom.
    cfg.TEST.SHAPE = ""
    # Adds picture-sized `pred_masks`, for COCOEvaluator and Visualizer.
    cfg.TEST.FULL_MASKS = False
    # Evaluation looks for the best threshold down to this score.
    cfg.TEST.LOWEST_THRESHOLD = 0.2
    # Also reports COCO's box and mask AP.
    cfg.TEST.COCO_METRICS = False


def _add_model_keys(model: CfgNode) -> None:
    # Deviation of new layers' first weights. 0 keeps PyTorch's own initialisation.
    model.INIT_STD = 0.01
    # An anchor or RoI with more than this share on a don't-care region is not background.
    model.DONT_CARE_OVERLAP = 0.4
    model.CHANNELS_LAST = False

    trunk = model.TRUNK = CfgNode()
    # A timm model, or a name in Detectron2's backbone registry.
    trunk.NAME = "resnet50.a1_in1k"
    # Downloads timm's ImageNet weights, unless MODEL.WEIGHTS is set.
    trunk.PRETRAINED = True
    trunk.FROZEN_NORM = True

    pan = model.PAN = CfgNode()
    pan.CHANNELS = 256
    pan.DILATIONS = [3, 6, 12]
    # For P2 and P3.
    pan.GAU_KERNELS = [3, 3]
    pan.NORM = ""

    # TextRPN also reads MODEL.RPN and MODEL.ANCHOR_GENERATOR's sizes and ratios.
    rpn = model.TEXT_RPN = CfgNode()
    rpn.SEPARABLE = False
    rpn.NORM = ""
    # "sampled" is Eq. 1. "quality_focal" trains every anchor to predict its box's overlap.
    rpn.LOSS = "sampled"
    # So many of each word's best anchors are positive whatever their IoU.
    rpn.BEST_ANCHORS = 1
    # Each level sends NMS this many anchors for each proposal that may come out of it.
    rpn.CANDIDATES_PER_PROPOSAL = 6
    # An NMS within each level, before the one across levels. Empty is none.
    rpn.LEVEL_NMS_THRESH = []
    rpn.MIN_SCORE_TEST = 0.0
    # Raises MODEL.RPN.POST_NMS_TOPK_TEST for large inputs.
    rpn.PROPOSALS_PER_MEGAPIXEL = 0

    # QuadROIHeads also reads MODEL.ROI_HEADS, whose NMS_THRESH_TEST is that of skewed NMS.
    quad = model.QUAD_HEAD = CfgNode()
    # False pools each RoI from the one level that suits its size.
    quad.SKIP_ROI_ALIGN = True
    quad.POOLER_RESOLUTION = 7
    quad.POOLER_SAMPLING_RATIO = 2
    # The timm ResNet whose fifth stage is the head. Empty: the light head, of these two widths.
    quad.RES5 = "resnet50.a1_in1k"
    quad.CONV_DIM = 64
    quad.FC_DIM = 256
    quad.NORM = ""
    # Eq. 3's offsets are multiplied by this, as Fast R-CNN normalises its targets.
    quad.OFFSET_SCALE = 10.0
    quad.SMOOTH_L1_BETA = 1.0
    quad.LOSS_WEIGHT = 1.0
    # Corner errors count in sizes of the RoI's "box" (Eq. 3), or along and across the "word".
    quad.LOSS_UNITS = "box"
    # Two IoUs of the predicted quad, at which the score's target is 0 and 1. Empty: always 1.
    quad.SCORE_RAMP = []
    # The RPN's weight in a geometric mean of the two stages' scores.
    quad.PROPOSAL_SCORE_WEIGHT = 0.0
    # Copies of each word's box among the training RoIs, and the deviation of their sides.
    quad.TRUTH_COPIES = 1
    quad.TRUTH_JITTER = 0.0

    mask = model.TEXT_MASK_HEAD = CfgNode()
    # "box": from the shared head, in an upright box. "quad": pooled in the quad's own frame.
    mask.FRAME = "box"
    # For "quad" only: cells across and along the word, and the margin in short sides.
    mask.POOLER_SIZE = [8, 16]
    mask.MARGIN = 0.2
    # A quad that is thinner, in pixels of the input, gets no mask and is its own outline.
    mask.MIN_THICKNESS = 0.0
    mask.NUM_CONV = 4
    mask.CONV_DIM = 256
    mask.NORM = ""
    mask.LOSS_WEIGHT = 0.03125
    mask.MASKS_PER_IMAGE = 64


def _add_input_keys(inputs: CfgNode) -> None:
    augment = inputs.AUGMENT = CfgNode()
    # Height and width of training crops. Empty: whole pictures, sized by INPUT.MIN_SIZE_TRAIN.
    augment.CROP_SIZE = []
    # For crops: the range of scales. At 1 a picture has its own size, up to about a megapixel.
    augment.SCALE_RANGE = [0.5, 2.0]
    # The share of crops that are placed on a word.
    augment.ON_WORD = 0.8
    # Pairs of a probability and the largest turn, in degrees, drawn with that probability.
    augment.ROTATIONS = []
    # Strength of the changes to brightness, contrast, colour and sharpness. 0 is off.
    augment.COLOUR = 0.0
    # A word becomes don't-care if less than this share is left, or it gets thinner than this.
    augment.MIN_VISIBLE = 0.6
    augment.MIN_HEIGHT = 0.0

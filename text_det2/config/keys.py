"""Each of the plugin's config keys: its default, the rules for its value, and its meaning.

`tools/config_docs.py` writes docs/config.md from the comments. Defaults are the papers'.
"""

from typing import Any

from .rules import COUNT, PAIR, POSITIVE, RAMP, RISING, SHARE, SIXTEENS, Rule, length, one_of


def _key(default: Any, *rules: Rule) -> tuple[Any, ...]:
    return default, *rules


_PAPER_PHASES = [
    [0.4, ["blocks"], 1.0],
    [0.4, ["lines", "instances"], 1.0],
    [0.15, ["lines", "instances"], 0.1],
    [0.05, ["english"], 1.0],
]
KEYS = {
    # The [family](architecture.md#families) whose stages are run and exported. Empty, or if the
    # model lacks its parts: the one whose parts it has. A model of no family runs whole.
    "MODEL.FAMILY": _key(""),
    "MODEL.INIT_STD": _key(0.01),  # Deviation of new layers' first weights. 0 keeps PyTorch's own.
    # An anchor or RoI with more than this share on a don't-care region is not background.
    "MODEL.DONT_CARE_OVERLAP": _key(0.4, SHARE),
    "MODEL.CHANNELS_LAST": _key(False),  # PyTorch's memory format of that name
    "MODEL.TRUNK.NAME": _key("resnet50.tv_in1k"),  # A timm model or a registered backbone
    # Download timm's ImageNet weights, unless `MODEL.WEIGHTS` is set.
    "MODEL.TRUNK.PRETRAINED": _key(True),
    "MODEL.TRUNK.FROZEN_NORM": _key(True),  # Freeze the trunk's batch norm.
    "MODEL.PAN.CHANNELS": _key(256, COUNT),  # Width of the pyramid
    "MODEL.PAN.DILATIONS": _key([3, 6, 12], COUNT),  # Of FPA's branches
    "MODEL.PAN.GAU_KERNELS": _key([3, 3], PAIR, COUNT),  # Kernel sizes for P2 and P3
    "MODEL.PAN.NORM": _key(""),  # One of Detectron2's norms, such as `BN`
    "MODEL.TEXT_RPN.SEPARABLE": _key(False),  # Use a depthwise-separable convolution.
    "MODEL.TEXT_RPN.NORM": _key(""),  # Of its convolutions
    # Eq. 1, or `quality_focal`: every anchor predicts its box's overlap.
    "MODEL.TEXT_RPN.LOSS": _key("sampled", one_of("sampled", "quality_focal")),
    # So many of each word's best anchors are positive, whatever their IoU.
    "MODEL.TEXT_RPN.BEST_ANCHORS": _key(1),
    # Anchors that each level sends to NMS, for each proposal allowed
    "MODEL.TEXT_RPN.CANDIDATES_PER_PROPOSAL": _key(6, COUNT),
    # An NMS within each level, before the one across levels
    "MODEL.TEXT_RPN.LEVEL_NMS_THRESH": _key([], SHARE),
    "MODEL.TEXT_RPN.MIN_SCORE_TEST": _key(0.0, SHARE),  # Lowest score of a proposal
    # Raises `MODEL.RPN.POST_NMS_TOPK_TEST` for large inputs.
    "MODEL.TEXT_RPN.PROPOSALS_PER_MEGAPIXEL": _key(0),
    # False pools each RoI from the one level that suits its size.
    "MODEL.QUAD_HEAD.SKIP_ROI_ALIGN": _key(True),
    "MODEL.QUAD_HEAD.POOLER_RESOLUTION": _key(7, COUNT),  # Cells to a side of an RoI
    "MODEL.QUAD_HEAD.POOLER_SAMPLING_RATIO": _key(2),  # Samples to a side of a cell
    # The timm ResNet whose fifth stage is the head. Empty: the light head.
    "MODEL.QUAD_HEAD.RES5": _key("resnet50.tv_in1k"),
    "MODEL.QUAD_HEAD.CONV_DIM": _key(64, COUNT),  # Width of the light head's convolution
    "MODEL.QUAD_HEAD.FC_DIM": _key(256, COUNT),  # Width of its linear layer
    "MODEL.QUAD_HEAD.NORM": _key(""),  # Of the pooler and the light head
    # Multiplies Eq. 3's offsets, as Fast R-CNN normalises its targets.
    "MODEL.QUAD_HEAD.OFFSET_SCALE": _key(10.0),
    "MODEL.QUAD_HEAD.SMOOTH_L1_BETA": _key(1.0),  # Of the corners' loss
    "MODEL.QUAD_HEAD.LOSS_WEIGHT": _key(1.0),  # Of the corners' loss
    # Errors count in sizes of the RoI (Eq. 3), or along and across the `word`.
    "MODEL.QUAD_HEAD.LOSS_UNITS": _key("box", one_of("box", "word")),
    # Two IoUs of the predicted quad, at which the score's target is 0 and 1. Empty: always 1.
    "MODEL.QUAD_HEAD.SCORE_RAMP": _key([], *RAMP),
    # Quads that are longer than this, for their thickness, have their scores raised, at most to the
    # square root. 0 is off.
    "MODEL.QUAD_HEAD.LONG_ASPECT": _key(0.0),
    # The RPN's weight in a geometric mean of the two scores
    "MODEL.QUAD_HEAD.PROPOSAL_SCORE_WEIGHT": _key(0.0, SHARE),
    "MODEL.QUAD_HEAD.TRUTH_COPIES": _key(1),  # Copies of each word's box among the training RoIs
    "MODEL.QUAD_HEAD.TRUTH_JITTER": _key(0.0),  # Deviation of their sides
    # A second light head predicts each doubtful quad again, from a map pooled along it. Its norm
    # and losses are those of `QUAD_HEAD`, in `word` units.
    "MODEL.QUAD_REFINER.ENABLED": _key(False),
    "MODEL.QUAD_REFINER.POOLER_SIZE": _key([6, 12], PAIR, COUNT),  # Across and along the quad
    "MODEL.QUAD_REFINER.CONV_DIM": _key(32, COUNT),  # Width of its convolutions
    "MODEL.QUAD_REFINER.FC_DIM": _key(128, COUNT),  # Width of its linear layer
    "MODEL.QUAD_REFINER.LOSS_WEIGHT": _key(0.5),  # Of both its losses
    "MODEL.QUAD_REFINER.QUADS_PER_IMAGE": _key(6, COUNT),  # In training, on average
    # Only quads with these scores are refined. Surer ones gain little, and a page has thousands.
    "MODEL.QUAD_REFINER.SCORE_RANGE": _key([0.25, 0.8], PAIR, SHARE, RISING),
    "MODEL.QUAD_REFINER.NMS_THRESH": _key(0.6, SHARE),  # Of a skewed NMS before it
    "MODEL.QUAD_REFINER.PASSES": _key(2),  # At most. A quad that a pass hardly moved gets no more.
    # Its weight in a geometric mean with the earlier score
    "MODEL.QUAD_REFINER.SCORE_WEIGHT": _key(0.5, SHARE),
    # From the shared head in an upright box, or pooled in the `quad`'s own frame
    "MODEL.TEXT_MASK_HEAD.FRAME": _key("box", one_of("box", "quad")),
    # For `quad`: cells across and along the word. The mask has twice as many.
    "MODEL.TEXT_MASK_HEAD.POOLER_SIZE": _key([8, 16], PAIR, COUNT),
    "MODEL.TEXT_MASK_HEAD.MARGIN": _key(0.2),  # For `quad`: the frame's margin, in short sides
    # A quad that is thinner, in input pixels, is its own outline.
    "MODEL.TEXT_MASK_HEAD.MIN_THICKNESS": _key(0.0),
    # So is one whose mask has more than this share of its area, since the corners may hold ink. 0
    # is off.
    "MODEL.TEXT_MASK_HEAD.STRAIGHT_FILL": _key(0.0, SHARE),
    "MODEL.TEXT_MASK_HEAD.NUM_CONV": _key(4),  # Convolutions before the enlargement
    "MODEL.TEXT_MASK_HEAD.CONV_DIM": _key(256, COUNT),  # Their width
    "MODEL.TEXT_MASK_HEAD.NORM": _key(""),  # Their norm
    "MODEL.TEXT_MASK_HEAD.LOSS_WEIGHT": _key(0.03125),  # Of the masks' loss
    "MODEL.TEXT_MASK_HEAD.MASKS_PER_IMAGE": _key(64, COUNT),  # In training
    "MODEL.TEXT_MAP.ENABLED": _key(False),  # Add the head.
    "MODEL.TEXT_MAP.CONV_DIM": _key(16, COUNT),  # Width of its convolutions
    "MODEL.TEXT_MAP.LOSS_WEIGHT": _key(1.0),  # Of its three losses
    # The map's weight in a geometric mean with the quad's own score
    "MODEL.TEXT_MAP.SCORE_WEIGHT": _key(0.5, SHARE),
    # Scores are raised to this power in a view with many sure words, and beside
    # one. 1 is off.
    "MODEL.TEXT_MAP.PAGE_POWER": _key(0.6, SHARE, POSITIVE),
    # In such a view, straight words grow by so many of their heights on each side.
    "MODEL.TEXT_MAP.PAGE_MARGIN": _key(0.06, SHARE),
    # Stands for the quad's score in a word made from the map alone. With 0, the map mends nothing.
    "MODEL.TEXT_MAP.RESCUED_FIT": _key(0.6, SHARE),
    # Channels of the block FCN's unpooling at strides 16, 8 and 4
    "MODEL.CASCADE.BLOCK_WIDTHS": _key([512, 256, 128], length(3), COUNT),
    # Likewise for TL-CNN and IA-CNN
    "MODEL.CASCADE.LINE_WIDTHS": _key([512, 256, 128], length(3), COUNT),
    "MODEL.CASCADE.SKIPS": _key(False),  # Add the trunk's finer features while unpooling.
    # Each phase's share of the steps, the networks that take [turns](training.md#the-cascade) in
    # it, and a factor on the rate of TL-CNN's and IA-CNN's trunk
    "MODEL.CASCADE.PHASES": _key(_PAPER_PHASES),
    # Eq. 1's α at the block FCN's first and last step
    "MODEL.CASCADE.SCALE_LOSS_WEIGHTS": _key([1.0, 0.1], PAIR),
    "MODEL.CASCADE.DICE_WEIGHT": _key(0.0),  # Of a Dice loss on the block and line maps
    # Two IoUs of an instance with its word, at which IA-CNN's quality is 0 and 1. The mask's loss
    # then counts three times, but a tenth of that on background lines. Empty: no quality is
    # predicted.
    "MODEL.CASCADE.QUALITY_RAMP": _key([], *RAMP),
    # Height and width of the block crops in training
    "MODEL.CASCADE.TRAIN_CROP_SIZE": _key([160, 160], PAIR, COUNT, SIXTEENS),
    # For each step of TL-CNN, IA-CNN or the classifier
    "MODEL.CASCADE.CROPS_PER_IMAGE": _key(8, COUNT),
    # The share of pictures whose crops follow what the earlier networks find, and not the labels
    "MODEL.CASCADE.MINED_SHARE": _key(0.0, SHARE),
    # Of the block FCN, TL-CNN and IA-CNN in the score, a geometric mean
    "MODEL.CASCADE.SCORE_WEIGHTS": _key([0.0, 1.0, 0.0], length(3)),
    # Drop words that the English classifier rates lower. It must have had turns in training. 0 is
    # off.
    "MODEL.CASCADE.ENGLISH_THRESH": _key(0.0, SHARE),
    "MODEL.CASCADE.BLOCKS.THRESHOLD": _key(0.5, SHARE),  # On the block map
    # In detection, the block FCN sees its input at about this scale. Crops keep all their detail.
    "MODEL.CASCADE.BLOCKS.SCALE": _key(1.0, SHARE, POSITIVE),
    # Blocks up to so many cells apart share a crop. A cell is 4 pixels.
    "MODEL.CASCADE.BLOCKS.BRIDGE": _key(0),
    # Around a block, in its short sides or, with `TEXT_HEIGHT`, in text heights
    "MODEL.CASCADE.BLOCKS.MARGIN": _key(0.2),
    # A crop's long side is brought into this range.
    "MODEL.CASCADE.BLOCKS.CROP_SIDE": _key([100, 150], PAIR, COUNT, RISING),
    # Above 0, heights are predicted, and a crop is scaled so that its text has this one.
    "MODEL.CASCADE.BLOCKS.TEXT_HEIGHT": _key(0.0),
    "MODEL.CASCADE.LINES.THRESHOLD": _key(0.85, SHARE),  # On the line map
    # A separate peak that only reaches this is a line too, for IA-CNN to judge. 0 is off.
    "MODEL.CASCADE.LINES.FAINT_THRESHOLD": _key(0.0, SHARE),
    # The closing's width, in steps of 2 pixels. 1 is off.
    "MODEL.CASCADE.LINES.CLOSING": _key(3, COUNT),
    # A line under this share of the crop in both directions is dropped.
    "MODEL.CASCADE.LINES.LEAST_SIZE": _key(0.1, SHARE),
    # So is a block whose lines cover less of its long axis.
    "MODEL.CASCADE.LINES.LEAST_COVERAGE": _key(0.6, SHARE),
    # Height and width of a crop around each line; needs `TEXT_HEIGHT`. Empty: IA-CNN sees the whole
    # block.
    "MODEL.CASCADE.INSTANCES.CROP_SIZE": _key([], length(0, 2), COUNT, SIXTEENS),
    # Of that crop, along and across the line, in text heights
    "MODEL.CASCADE.INSTANCES.MARGINS": _key([1.1, 0.85], PAIR),
    # A block's instances are united if they share more of the smaller one, or if each reaches the
    # other's line.
    "MODEL.CASCADE.INSTANCES.MERGE_OVERLAP": _key(0.5, SHARE),
    # On a page, so are two in one long line that share more than this, in squared text heights.
    # 0 is off.
    "MODEL.CASCADE.INSTANCES.LONG_OVERLAP": _key(0.0),
    # In a view with so many sure, straight lines of small print, IA-CNN sees only a few of those,
    # and the rest become rectangles. It needs `TEXT_HEIGHT`. 0 is off.
    "MODEL.CASCADE.INSTANCES.CROWD": _key(0),
    # Of words in the block map. This and the other lengths are in text heights.
    "MODEL.CASCADE.TARGETS.DILATION": _key(0.1),
    "MODEL.CASCADE.TARGETS.LINE_WIDTH": _key(0.6),  # Of centre lines
    # In pixels, as far as its word is that tall. A thinner dot fills no cell of the line map.
    "MODEL.CASCADE.TARGETS.LEAST_LINE_WIDTH": _key(0.0),
    "MODEL.CASCADE.TARGETS.LINE_END_GAP": _key(0.1),  # Between a line's end and its word's
    # A word with a shorter transcription has no line.
    "MODEL.CASCADE.TARGETS.LEAST_CHARACTERS": _key(3),
    # Of cells on small text in the loss. Words' ends count about twice that.
    "MODEL.CASCADE.TARGETS.TEXT_WEIGHT": _key(1.0),
    # The range of widths of IA-CNN's training lines
    "MODEL.CASCADE.TARGETS.WIDTH_NOISE": _key([0.2, 0.7], PAIR, RISING),
    # The largest shift of their ends, along and across
    "MODEL.CASCADE.TARGETS.END_NOISE": _key([0.3, 0.12], PAIR),
    # The share of them that are only part of a line
    "MODEL.CASCADE.TARGETS.BROKEN_LINES": _key(0.1, SHARE),
    # The share that lie on background, and likewise of the classifier's patches
    "MODEL.CASCADE.TARGETS.NEGATIVE_LINES": _key(0.1, SHARE),
    # Height and width of crops. Empty: whole pictures, by `INPUT.MIN_SIZE_TRAIN`.
    "INPUT.AUGMENT.CROP_SIZE": _key([], length(0, 2), COUNT),
    # For crops. At 1 a picture has its own size or, if that is larger, about a megapixel.
    "INPUT.AUGMENT.SCALE_RANGE": _key([0.5, 2.0], PAIR, RISING),
    # The share of crops that are placed on a word. Words over 6:1 are chosen more often.
    "INPUT.AUGMENT.ON_WORD": _key(0.8, SHARE),
    "INPUT.AUGMENT.ROTATIONS": _key([]),  # Pairs of a probability and a largest turn in degrees
    # The steepest slope that level lines are given, in a third of the views, as if seen from one
    # side
    "INPUT.AUGMENT.SHEAR": _key(0.0),
    # Strength of the changes to brightness, contrast, colour and sharpness
    "INPUT.AUGMENT.COLOUR": _key(0.0),
    # A word with less than this share in view becomes don't-care.
    "INPUT.AUGMENT.MIN_VISIBLE": _key(0.6, SHARE),
    # So does one that is thinner, in pixels. A lone character counts by its long side.
    "INPUT.AUGMENT.MIN_HEIGHT": _key(0.0),
    # The share of crops at a scale of 0.25 to 0.55, which teach the text map print too small to box
    "INPUT.AUGMENT.DISTANT": _key(0.0, SHARE),
    # Each picture that is decoded or generated gives so many samples, spread over later batches.
    # The mapper then passes over most of the records that it is given.
    "INPUT.AUGMENT.PICTURE_USES": _key(1, COUNT),
    # Each training set's share of the samples. Empty: every picture is equally likely.
    "DATASETS.TRAIN_SHARES": _key([]),
    # The sets that TL-CNN and IA-CNN train on. Empty: `DATASETS.TRAIN`.
    "DATASETS.TRAIN_LINES": _key(()),
    # Likewise for the English classifier. They need transcriptions.
    "DATASETS.TRAIN_ENGLISH": _key(("synthetic",)),
    "SOLVER.OPTIMIZER": _key("SGD", one_of("SGD", "AdamW", "Muon")),  # Or `AdamW`, or `Muon`
    # Keep batch norm's statistics as `MODEL.WEIGHTS` has them. A step on a CPU is then quicker.
    "SOLVER.FROZEN_NORM": _key(False),
    "SOLVER.MAX_GRADIENT_NORM": _key(0.0),  # Clips the whole gradient's norm. 0 is off.
    # By `INPUT.MIN_SIZE_TEST`, or `pyramid`: [scales and tiles](detecting.md#picture-sizes) chosen
    # for each picture
    "TEST.SIZING": _key("short_side", one_of("short_side", "pyramid")),
    # For `pyramid`: the most that a picture under 0.6 megapixels is enlarged
    "TEST.MOST_ENLARGED": _key(1.5, POSITIVE),
    # The result is the `quad` or the `polygon`. Empty: both, and each set is scored by its own
    # custom.
    "TEST.SHAPE": _key("", one_of("", "quad", "polygon")),
    "TEST.FULL_MASKS": _key(False),  # Adds picture-sized `pred_masks`.
    # Evaluation looks for the best threshold down to this score.
    "TEST.LOWEST_THRESHOLD": _key(0.2, SHARE),
    "TEST.COCO_METRICS": _key(False),  # Also reports COCO's box and mask AP.
}


def defaults_of(group: str) -> dict[str, Any]:
    """The defaults of a group such as INPUT.AUGMENT, as keyword arguments."""
    keys = (key for key in KEYS if key.rpartition(".")[0] == group)
    return {key.rpartition(".")[2].lower(): KEYS[key][0] for key in keys}

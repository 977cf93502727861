# The paper's cascade (He and colleagues, 2017). MODEL.CASCADE's defaults hold its other numbers.
VERSION: 2
MODEL:
  FAMILY: cascade
  META_ARCHITECTURE: TextCascade
  MASK_ON: True
  INIT_STD: 0.1
  # timm's weights expect RGB and ImageNet's statistics.
  PIXEL_MEAN: [123.675, 116.28, 103.53]
  PIXEL_STD: [58.395, 57.12, 57.375]
  BACKBONE:
    FREEZE_AT: 0
  TRUNK:
    NAME: vgg16.tv_in1k
  ROI_HEADS:
    NUM_CLASSES: 1
    SCORE_THRESH_TEST: 0.0  # the paper has no score
DATASETS:
  TRAIN: ("icdar2013_train", "icdar2015_train", "synthetic")
  TRAIN_SHARES: [0.15, 0.35, 0.5]
  TRAIN_LINES: ("synthetic",)
INPUT:
  FORMAT: RGB
  RANDOM_FLIP: none
  # The paper scales and turns at random. These ranges and sizes are ours.
  AUGMENT:
    CROP_SIZE: [512, 512]
    SCALE_RANGE: [0.5, 2.0]
    ROTATIONS: [[0.5, 15], [0.25, 90]]
  MIN_SIZE_TEST: 500
  MAX_SIZE_TEST: 4096
DATALOADER:
  FILTER_EMPTY_ANNOTATIONS: False
SOLVER:
  # All ours, for one GPU: the paper gives no optimiser, rate, batch or schedule.
  REFERENCE_WORLD_SIZE: 1
  OPTIMIZER: AdamW
  IMS_PER_BATCH: 8
  BASE_LR: 0.0001
  WEIGHT_DECAY: 0.01
  WARMUP_ITERS: 500
  STEPS: ()
  MAX_ITER: 100000
  MAX_GRADIENT_NORM: 35.0

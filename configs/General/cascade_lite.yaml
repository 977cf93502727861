# The shipped model `cascade`. docs/architecture.md gives the reason for each departure.
_BASE_: ../Base-Cascade.yaml
MODEL:
  INIT_STD: 0.0
  CHANNELS_LAST: True
  BACKBONE:
    FREEZE_AT: 1
  TRUNK:
    NAME: mobilenetv4_conv_small.e2400_r224_in1k
    FROZEN_NORM: False
  ROI_HEADS:
    SCORE_THRESH_TEST: 0.7  # chosen on the validation sets
  CASCADE:
    BLOCK_WIDTHS: [48, 32, 16]
    LINE_WIDTHS: [96, 48, 32]
    SKIPS: True
    PHASES:
      - [0.15, [blocks, lines, instances, english], 1.0]
      - [0.75, [blocks, lines, instances], 1.0]
      - [0.1, [blocks, lines, instances], 0.5]
    SCALE_LOSS_WEIGHTS: [0.3, 0.03]
    DICE_WEIGHT: 1.0
    QUALITY_RAMP: [0.35, 0.7]
    TRAIN_CROP_SIZE: [96, 160]
    CROPS_PER_IMAGE: 6
    MINED_SHARE: 0.6
    SCORE_WEIGHTS: [0.4, 0.25, 0.35]
    BLOCKS:
      THRESHOLD: 0.4
      BRIDGE: 2
      MARGIN: 0.6
      TEXT_HEIGHT: 24.0
    LINES:
      THRESHOLD: 0.6
      FAINT_THRESHOLD: 0.35
      CLOSING: 1
      LEAST_SIZE: 0.0
      LEAST_COVERAGE: 0.0
    INSTANCES:
      CROP_SIZE: [48, 128]
      MERGE_OVERLAP: 0.4
      LONG_OVERLAP: 0.25
    TARGETS:
      DILATION: 0.2
      LINE_WIDTH: 0.4
      LEAST_LINE_WIDTH: 8.0
      LINE_END_GAP: 0.25
      WIDTH_NOISE: [0.15, 0.55]
      LEAST_CHARACTERS: 0
      TEXT_WEIGHT: 3.0
DATASETS:
  TRAIN:
    - icdar2015_fit
    - total_text_fit
    - mlt2017_fit
    - msra_td500_fit
    - born_digital_fit
    - sroie_words_fit
    - pdf_pages_fit
    - web_pages_fit
    - photographed_pages_fit
    - photographs_without_text
    - synthetic_on_mixed_photos
    - synthetic_documents
  TRAIN_SHARES: [0.29, 0.25, 0.12, 0.01, 0.03, 0.025, 0.04, 0.04, 0.04, 0.035, 0.05, 0.07]
  TRAIN_LINES: ()
  TEST:
    - icdar2015_val
    - total_text_val
    - mlt2017_val
    - sroie_words_val
    - born_digital_val
    - pdf_pages_val
    - web_pages_val
    - photographed_pages_val
INPUT:
  AUGMENT:
    PICTURE_USES: 4
    CROP_SIZE: [256, 384]
    SCALE_RANGE: [0.6, 1.8]
    ROTATIONS: [[0.3, 12], [0.11, 50], [0.08, 90], [0.04, 180]]
    SHEAR: 0.6
    ON_WORD: 0.75
    COLOUR: 1.0
    MIN_HEIGHT: 5.0
    DISTANT: 0.07
  # For Detectron2's own mapper and DefaultPredictor, which run one scale.
  MIN_SIZE_TRAIN: (480, 576, 720)
  MIN_SIZE_TEST: 720
  MAX_SIZE_TEST: 1600
SOLVER:
  REFERENCE_WORLD_SIZE: 0
  OPTIMIZER: Muon
  IMS_PER_BATCH: 16
  BASE_LR: 0.003
  WEIGHT_DECAY: 0.04
  MAX_GRADIENT_NORM: 10.0
  LR_SCHEDULER_NAME: WarmupCosineLR
  WARMUP_ITERS: 100
  WARMUP_FACTOR: 0.05
  MAX_ITER: 3300
  CHECKPOINT_PERIOD: 250
TEST:
  SIZING: pyramid
  EVAL_PERIOD: 1650
OUTPUT_DIR: output/cascade_lite

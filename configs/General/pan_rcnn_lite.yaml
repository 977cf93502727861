# The shipped model `pan`. docs/architecture.md gives the reason for each departure from the paper.
_BASE_: ../Base-PAN-RCNN.yaml
MODEL:
  INIT_STD: 0.0
  CHANNELS_LAST: True
  BACKBONE:
    FREEZE_AT: 1
  TRUNK:
    NAME: mobilenetv4_conv_small.e2400_r224_in1k
    FROZEN_NORM: False
  PAN:
    CHANNELS: 48
    GAU_KERNELS: [1, 3]
    NORM: BN
  ANCHOR_GENERATOR:
    SIZES: [[20, 46], [88, 176]]
    ASPECT_RATIOS: [[3.0, 1.0, 0.4, 0.15, 0.04], [3.0, 1.0, 0.4, 0.18, 0.08]]
  RPN:
    IN_FEATURES: [p3, p4]
    IOU_THRESHOLDS: [0.55, 0.55]
    BBOX_REG_LOSS_WEIGHT: 2.0
    NMS_THRESH: 0.9
    POST_NMS_TOPK_TRAIN: 32
    POST_NMS_TOPK_TEST: 300
  TEXT_RPN:
    SEPARABLE: True
    NORM: BN
    LOSS: quality_focal
    BEST_ANCHORS: 6
    CANDIDATES_PER_PROPOSAL: 4
    LEVEL_NMS_THRESH: [0.6, 0.9]
    MIN_SCORE_TEST: 0.25
    PROPOSALS_PER_MEGAPIXEL: 5000
  ROI_HEADS:
    BATCH_SIZE_PER_IMAGE: 24
    POSITIVE_FRACTION: 0.5
    SCORE_THRESH_TEST: 0.68  # chosen on the validation sets
  QUAD_HEAD:
    RES5: ""
    CONV_DIM: 48
    POOLER_SAMPLING_RATIO: 1
    NORM: BN
    SMOOTH_L1_BETA: 0.3
    LOSS_WEIGHT: 0.3
    LOSS_UNITS: word
    SCORE_RAMP: [0.25, 0.8]
    PROPOSAL_SCORE_WEIGHT: 0.3
    TRUTH_COPIES: 2
    TRUTH_JITTER: 0.08
  QUAD_REFINER:
    ENABLED: True
  TEXT_MAP:
    ENABLED: True
  TEXT_MASK_HEAD:
    FRAME: quad
    CONV_DIM: 32
    NORM: BN
    LOSS_WEIGHT: 2.0
    MASKS_PER_IMAGE: 4
    MIN_THICKNESS: 16.0
    STRAIGHT_FILL: 0.85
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
  TRAIN_SHARES: [0.2, 0.21, 0.13, 0.015, 0.04, 0.025, 0.03, 0.05, 0.06, 0.02, 0.09, 0.13]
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
    CROP_SIZE: [224, 448]
    SCALE_RANGE: [0.6, 1.8]
    ROTATIONS: [[0.3, 12], [0.11, 50], [0.08, 90], [0.04, 180]]
    SHEAR: 0.6
    ON_WORD: 0.75
    COLOUR: 1.0
    MIN_HEIGHT: 5.0
    DISTANT: 0.07
    PICTURE_USES: 4
  # For Detectron2's own mapper and DefaultPredictor, which run one scale.
  MIN_SIZE_TRAIN: (480, 576, 720)
  MIN_SIZE_TEST: 720
  MAX_SIZE_TEST: 1600
SOLVER:
  REFERENCE_WORLD_SIZE: 0
  OPTIMIZER: Muon
  IMS_PER_BATCH: 24
  BASE_LR: 0.003
  WEIGHT_DECAY: 0.04
  MAX_GRADIENT_NORM: 10.0
  LR_SCHEDULER_NAME: WarmupCosineLR
  WARMUP_ITERS: 100
  WARMUP_FACTOR: 0.05
  STEPS: ()
  MAX_ITER: 6500
  CHECKPOINT_PERIOD: 250
TEST:
  SIZING: pyramid
  MOST_ENLARGED: 3.0
  EVAL_PERIOD: 3250
OUTPUT_DIR: output/pan_rcnn_lite

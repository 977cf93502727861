# The paper's model and optimiser (Huang and colleagues, 2019), over ResNet-50.
VERSION: 2
MODEL:
  FAMILY: pan
  META_ARCHITECTURE: PanRCNN
  MASK_ON: True
  # timm's weights expect RGB and ImageNet's statistics.
  PIXEL_MEAN: [123.675, 116.28, 103.53]
  PIXEL_STD: [58.395, 57.12, 57.375]
  BACKBONE:
    NAME: build_pan_backbone
  ANCHOR_GENERATOR:
    SIZES: [[32], [64], [128]]
    # Height over width. The paper's 0.2, 0.5, 1, 2, 4 and 8 are width over height.
    ASPECT_RATIOS: [[5.0, 2.0, 1.0, 0.5, 0.25, 0.125]]
  PROPOSAL_GENERATOR:
    NAME: TextRPN
  RPN:
    IN_FEATURES: [p2, p3, p4]
    IOU_THRESHOLDS: [0.3, 0.7]
    BATCH_SIZE_PER_IMAGE: 256  # for each level
    POSITIVE_FRACTION: 0.5
    BBOX_REG_LOSS_WEIGHT: 3.0
    SMOOTH_L1_BETA: 1.0
    NMS_THRESH: 0.7
    POST_NMS_TOPK_TRAIN: 2000
    POST_NMS_TOPK_TEST: 2000
  ROI_HEADS:
    NAME: QuadROIHeads
    NUM_CLASSES: 1
    IN_FEATURES: [p2, p3, p4]
    IOU_THRESHOLDS: [0.5]
    BATCH_SIZE_PER_IMAGE: 256
    POSITIVE_FRACTION: 0.25
    NMS_THRESH_TEST: 0.3
    SCORE_THRESH_TEST: 0.8  # ours: the paper gives none
INPUT:
  FORMAT: RGB
  RANDOM_FLIP: none
  # High enough to leave the paper's short sides alone.
  MAX_SIZE_TRAIN: 4096
  MAX_SIZE_TEST: 4096
DATALOADER:
  FILTER_EMPTY_ANNOTATIONS: False
SOLVER:
  MOMENTUM: 0.9
  WEIGHT_DECAY: 0.0005
  # The rest is ours, for the paper's four GPUs: it gives no rate, batch or schedule.
  REFERENCE_WORLD_SIZE: 4
  IMS_PER_BATCH: 4
  BASE_LR: 0.005
  WARMUP_ITERS: 500
  STEPS: (30000, 37000)
  MAX_ITER: 40000
  MAX_GRADIENT_NORM: 35.0
  AMP:
    ENABLED: False

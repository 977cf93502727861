# Detectron2's own Mask R-CNN, over PAN. It is in neither paper.
VERSION: 2
MODEL:
  META_ARCHITECTURE: GeneralizedRCNN
  MASK_ON: True
  # timm's weights expect RGB and ImageNet's statistics.
  PIXEL_MEAN: [123.675, 116.28, 103.53]
  PIXEL_STD: [58.395, 57.12, 57.375]
  BACKBONE:
    NAME: build_pan_backbone
  # PAN has three levels where FPN has five, so each takes two sizes.
  ANCHOR_GENERATOR:
    SIZES: [[16, 32], [64, 96], [160, 320]]
  RPN:
    IN_FEATURES: [p2, p3, p4]
    PRE_NMS_TOPK_TRAIN: 2000
    PRE_NMS_TOPK_TEST: 1000
    POST_NMS_TOPK_TRAIN: 1000
  ROI_HEADS:
    NAME: StandardROIHeads
    NUM_CLASSES: 1
    IN_FEATURES: [p2, p3, p4]
    SCORE_THRESH_TEST: 0.8
  ROI_BOX_HEAD:
    NAME: FastRCNNConvFCHead
    NUM_FC: 2
    POOLER_RESOLUTION: 7
  ROI_MASK_HEAD:
    NUM_CONV: 4
DATASETS:
  TRAIN: ("icdar2015_train",)
  TEST: ("icdar2015_test",)
INPUT:
  FORMAT: RGB
  RANDOM_FLIP: none
  MIN_SIZE_TRAIN: (480, 576, 688, 720, 928)
  MAX_SIZE_TRAIN: 4096
  MIN_SIZE_TEST: 1024
  MAX_SIZE_TEST: 4096
SOLVER:
  REFERENCE_WORLD_SIZE: 4
  IMS_PER_BATCH: 4
  BASE_LR: 0.005
  STEPS: (30000, 37000)
  MAX_ITER: 40000
OUTPUT_DIR: output/icdar2015/mask_rcnn_R_50_PAN

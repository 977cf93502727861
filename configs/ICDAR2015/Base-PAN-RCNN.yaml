# The paper's scales for its Table 2.
_BASE_: ../Base-PAN-RCNN.yaml
DATASETS:
  TRAIN: ("icdar2015_train",)
  TEST: ("icdar2015_test",)
INPUT:
  MIN_SIZE_TRAIN: (480, 576, 688, 720, 928)
  MIN_SIZE_TEST: 1024
TEST:
  SHAPE: quad

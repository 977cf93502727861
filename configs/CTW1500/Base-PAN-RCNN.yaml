# The paper's scales for its Table 3.
_BASE_: ../Base-PAN-RCNN.yaml
DATASETS:
  TRAIN: ("ctw1500_train",)
  TEST: ("ctw1500_test",)
INPUT:
  MIN_SIZE_TRAIN: (300, 400, 500, 600, 704)
  MIN_SIZE_TEST: 512
TEST:
  SHAPE: polygon

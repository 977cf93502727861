# The paper does not use Total-Text. These are its scales for CTW1500, the other curved set.
_BASE_: ../Base-PAN-RCNN.yaml
DATASETS:
  TRAIN: ("total_text_train",)
  TEST: ("total_text_test",)
INPUT:
  MIN_SIZE_TRAIN: (300, 400, 500, 600, 704)
  MIN_SIZE_TEST: 512
TEST:
  SHAPE: polygon

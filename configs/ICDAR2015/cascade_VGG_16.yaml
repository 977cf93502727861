_BASE_: ../Base-Cascade.yaml
MODEL:
  CASCADE:
    ENGLISH_THRESH: 0.5  # the set labels no Chinese words
DATASETS:
  TEST: ("icdar2015_test",)
INPUT:
  MIN_SIZE_TEST: 720
TEST:
  SHAPE: quad
OUTPUT_DIR: output/icdar2015/cascade_VGG_16

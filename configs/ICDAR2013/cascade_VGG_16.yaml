_BASE_: ../Base-Cascade.yaml
DATASETS:
  TEST: ("icdar2013_test",)
TEST:
  SHAPE: quad
OUTPUT_DIR: output/icdar2013/cascade_VGG_16

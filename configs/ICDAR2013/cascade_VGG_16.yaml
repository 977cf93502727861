_BASE_: ../Base-Cascade.yaml
DATASETS:
  TEST: ("icdar2013_test",)
TEST:
  SHAPE: quad

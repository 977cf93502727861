# The paper's scales for its Table 1.
_BASE_: ../Base-PAN-RCNN.yaml
DATASETS:
  TRAIN: ("mlt2017_train", "mlt2017_official_val")
  # The test labels are not public: send `detect --format mlt` to the organisers' server.
  TEST: ()
INPUT:
  MIN_SIZE_TRAIN: (480, 576, 720, 928, 1088)
  MIN_SIZE_TEST: 1440
SOLVER:
  STEPS: (120000, 150000)
  MAX_ITER: 160000
TEST:
  SHAPE: quad

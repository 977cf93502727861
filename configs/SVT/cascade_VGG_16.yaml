# Only some of this set's words are labelled, so read the recall alone.
_BASE_: ../Base-Cascade.yaml
DATASETS:
  TEST: ("svt_test",)
OUTPUT_DIR: output/svt/cascade_VGG_16

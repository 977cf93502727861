# Only some of this set's words are labelled, so read the recall alone.
_BASE_: ../Base-Cascade.yaml
DATASETS:
  TEST: ("cute80_test",)
OUTPUT_DIR: output/cute80/cascade_VGG_16

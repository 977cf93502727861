_BASE_: Base-PAN-RCNN.yaml
MODEL:
  BACKBONE:
    NAME: build_text_fpn_backbone
OUTPUT_DIR: output/mlt2017/fpn_rcnn_R_50

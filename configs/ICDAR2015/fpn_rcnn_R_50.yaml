_BASE_: Base-PAN-RCNN.yaml
MODEL:
  BACKBONE:
    NAME: build_text_fpn_backbone
OUTPUT_DIR: output/icdar2015/fpn_rcnn_R_50

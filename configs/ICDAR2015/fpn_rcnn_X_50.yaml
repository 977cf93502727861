_BASE_: Base-PAN-RCNN.yaml
MODEL:
  BACKBONE:
    NAME: build_text_fpn_backbone
  TRUNK:
    NAME: resnext50_32x4d.tv_in1k
  QUAD_HEAD:
    RES5: resnext50_32x4d.tv_in1k
OUTPUT_DIR: output/icdar2015/fpn_rcnn_X_50

_BASE_: Base-PAN-RCNN.yaml
MODEL:
  TRUNK:
    NAME: resnext50_32x4d.tv_in1k
  QUAD_HEAD:
    RES5: resnext50_32x4d.tv_in1k
OUTPUT_DIR: output/ctw1500/pan_rcnn_X_50

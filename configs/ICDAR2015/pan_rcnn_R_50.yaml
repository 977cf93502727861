_BASE_: Base-PAN-RCNN.yaml
OUTPUT_DIR: output/icdar2015/pan_rcnn_R_50

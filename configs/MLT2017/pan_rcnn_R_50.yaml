_BASE_: Base-PAN-RCNN.yaml
OUTPUT_DIR: output/mlt2017/pan_rcnn_R_50

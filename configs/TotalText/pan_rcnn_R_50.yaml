_BASE_: Base-PAN-RCNN.yaml
OUTPUT_DIR: output/totaltext/pan_rcnn_R_50

"""Running a model on pictures. Nothing here imports PyTorch or Detectron2."""

# `make env ENVIRONMENT=environment-cuda.yml`. conda-forge's CUDA build is for Python 3.11.
name: text_det2
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.13
  - detectron2=0.6=cuda*
  - pip

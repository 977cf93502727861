# `make env ENVIRONMENT=environment-cuda.yml`. This file is untested.
name: text_det2
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.13
  - detectron2=0.6=cuda*
  - pip
  - poppler  # pdftotext, for the tests
  - tesseract

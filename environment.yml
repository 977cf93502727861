# `make env` builds this in .conda/ and installs text_det2 into it.
name: text_det2
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.13
  - detectron2=0.6=cpu*
  - pip
  - poppler  # pdftotext, for the tests
  - tesseract

"""PAN R-CNN between its networks."""

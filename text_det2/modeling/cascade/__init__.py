"""The multi-scale FCN with cascaded instance segmentation (He and colleagues, 2017)."""

"""Mask R-CNN for text (Huang, Zhong, Sun and Huo, 2019), apart from its backbone."""

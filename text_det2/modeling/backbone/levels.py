"""A pyramid's levels, with a message for a head that asks for one that it lacks."""

from detectron2.layers import ShapeSpec

from ...errors import InputError


class Levels(dict[str, ShapeSpec]):
    """What `output_shape` gives. Any head, ours or Detectron2's, looks its inputs up here."""

    def __missing__(self, name: str) -> ShapeSpec:
        raise InputError(
            f"A head asks for the level {name!r}, but this backbone gives {', '.join(self)}. "
            "List only those in MODEL.RPN.IN_FEATURES and MODEL.ROI_HEADS.IN_FEATURES, with a row "
            "of MODEL.ANCHOR_GENERATOR.SIZES for each. configs/ICDAR2015/mask_rcnn_R_50_PAN.yaml "
            "does so for a stock Mask R-CNN, and has the pixel statistics that a timm trunk needs."
        )

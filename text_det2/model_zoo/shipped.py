"""The models that come with the package."""

from pathlib import Path
from typing import NamedTuple


class ShippedModel(NamedTuple):
    config: str
    summary: str


MODELS = {
    "pan": ShippedModel(
        "General/pan_rcnn_lite.yaml", "Mask R-CNN with a Pyramid Attention Network, MobileNetV4"
    ),
    "cascade": ShippedModel(
        "General/cascade_lite.yaml", "Multi-scale FCN with cascaded instance segmentation"
    ),
}
DEFAULT_MODEL = "pan"


def model_folder(name: str) -> Path:
    """Where a shipped model's checkpoint and exported stages are."""
    return Path(__file__).parent / name

"""`GeneralizedRCNN`, with don't-care regions going in and quads and polygons coming out."""

from collections.abc import Mapping
from typing import Any

import torch
from detectron2.config import CfgNode, configurable
from detectron2.modeling import META_ARCH_REGISTRY, GeneralizedRCNN
from detectron2.structures import Boxes, ImageList, Instances
from torch import Tensor

from ..instances import to_words
from ..text_model import TextModel
from ..weights import TEXT_MAP
from .roi_heads import QuadROIHeads
from .rpn import TextRPN


@META_ARCH_REGISTRY.register()
class PanRCNN(TextModel, GeneralizedRCNN):
    """Takes any backbone and any proposal generator, under `QuadROIHeads`.

    Args:
        full_masks: whether to add (N, H, W) `pred_masks`.
        channels_last: whether to use that memory format.
        stock: the arguments of `GeneralizedRCNN`.

    Returns:
        In training, the losses. Else `{"instances": Instances}` for each picture, with
        `pred_boxes` (N, 4), `pred_quads` (N, 4, 2), `pred_polygons` (N arrays) and `scores` (N,).
    """

    @configurable
    def __init__(self, *, full_masks: bool, channels_last: bool, **stock: Any) -> None:
        super().__init__(**stock)
        self.set_up(full_masks, channels_last)

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        return GeneralizedRCNN.from_config(cfg) | super().from_config(cfg)

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        if not self.training and not any(name.startswith(TEXT_MAP) for name in state_dict):
            self.roi_heads.text_map = None  # weights trained without one detect without one
        return super().load_state_dict(state_dict, *args, **kwargs)

    def preprocess_image(self, batched_inputs: list[dict[str, Any]]) -> ImageList:
        images = super().preprocess_image(batched_inputs)
        images.tensor = images.tensor.contiguous(memory_format=self.memory_format)
        return images

    def losses(self, batched_inputs: list[dict[str, Any]]) -> dict[str, Tensor]:
        images = self.preprocess_image(batched_inputs)
        truth = [picture["instances"].to(self.device) for picture in batched_inputs]
        nothing = Boxes(torch.zeros(0, 4))
        regions = [picture.get("dont_care", nothing).to(self.device) for picture in batched_inputs]

        def run(stage: torch.nn.Module, *inputs: Any) -> tuple[list[Instances], dict[str, Tensor]]:
            extra = [regions] if isinstance(stage, TextRPN | QuadROIHeads) else []
            return stage(images, features, *inputs, truth, *extra)

        features = self.backbone(images.tensor)
        proposals, proposal_losses = run(self.proposal_generator)
        _, detector_losses = run(self.roi_heads, proposals)
        if (text_map := getattr(self.roi_heads, "text_map", None)) is not None:
            finest = features[self.roi_heads.in_features[0]]
            detector_losses |= text_map.losses(finest, batched_inputs)
        return proposal_losses | detector_losses

    def inference(
        self,
        batched_inputs: list[dict[str, Any]],
        detected_instances: list[Instances] | None = None,
        do_postprocess: bool = True,
    ) -> list[Any]:
        if not do_postprocess or not isinstance(self.roi_heads, QuadROIHeads):
            return super().inference(batched_inputs, detected_instances, do_postprocess)
        found = super().inference(batched_inputs, detected_instances, do_postprocess=False)
        return list(map(self.output, map(to_words, found), batched_inputs))

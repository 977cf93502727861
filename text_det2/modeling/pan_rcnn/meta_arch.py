"""`GeneralizedRCNN`, with don't-care regions going in and quads and polygons coming out."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import torch
from detectron2.config import CfgNode, configurable
from detectron2.modeling import META_ARCH_REGISTRY, GeneralizedRCNN
from detectron2.structures import ImageList, Instances
from torch import Tensor
from torch.nn import functional as F

from ..instances import to_words
from ..text_model import TextModel
from ..weights import TEXT_MAP
from .batches import Batch, collate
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

    @classmethod
    def collator(cls, cfg: CfgNode, turn: str | None = None) -> Callable[[list[Any]], Any] | None:
        model = cfg.MODEL
        if (model.PROPOSAL_GENERATOR.NAME, model.ROI_HEADS.NAME) != ("TextRPN", "QuadROIHeads"):
            return None  # Detectron2's own stages need each picture's `Instances`
        return partial(collate, fill=model.PIXEL_MEAN, text_map=model.TEXT_MAP.ENABLED)

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        if not self.training and not any(name.startswith(TEXT_MAP) for name in state_dict):
            self.roi_heads.text_map = None  # weights trained without one detect without one
        return super().load_state_dict(state_dict, *args, **kwargs)

    def preprocess_image(self, batched_inputs: list[dict[str, Any]]) -> ImageList:
        images = super().preprocess_image(batched_inputs)
        images.tensor = images.tensor.contiguous(memory_format=self.memory_format)
        return images

    def losses(self, samples: list[dict[str, Any]] | Batch) -> dict[str, Tensor]:
        batch, text_map = samples, getattr(self.roi_heads, "text_map", None)
        if not isinstance(batch, Batch):
            fill = self.pixel_mean.flatten().tolist()
            batch = collate(batch, fill=fill, text_map=text_map is not None)
        pixels = batch.pixels.to(self.device, non_blocking=True).permute(0, 3, 1, 2)
        pixels = (pixels - self.pixel_mean).div_(self.pixel_std)
        below, right = (
            -side % max(self.backbone.size_divisibility, 1) for side in pixels.shape[2:]
        )
        pixels = F.pad(pixels, (0, right, 0, below)) if below or right else pixels
        images = ImageList(pixels.contiguous(memory_format=self.memory_format), batch.sizes)
        truth, features = batch.truth.to(self.device), self.backbone(images.tensor)

        def run(stage: torch.nn.Module, *inputs: Any) -> tuple[Any, dict[str, Tensor]]:
            if isinstance(stage, TextRPN | QuadROIHeads):
                return stage(images, features, *inputs, truth)
            words = [sample["instances"].to(self.device) for sample in samples]  # type: ignore
            return stage(images, features, *inputs, words)

        losses = {}
        if text_map is not None and batch.text_maps is not None:
            finest = features[self.roi_heads.in_features[0]]
            losses = text_map.losses(finest, batch.text_maps.to(self.device, non_blocking=True))
        proposals, proposal_losses = run(self.proposal_generator)
        return proposal_losses | run(self.roi_heads, proposals)[1] | losses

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

"""A training step for each of the cascade's networks: its mined crops and its losses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from detectron2.evaluation import inference_context
from torch import Tensor

from ...families.cascade.family import BLOCKS, INSTANCES, LINES
from . import losses
from .batches import Batch, Collator, stacked
from .phases import Schedule
from .samples import Picture

if TYPE_CHECKING:
    from .meta_arch import TextCascade


@dataclass(frozen=True)
class TrainingSteps:
    """See the keys of `MODEL.CASCADE` for the last three fields."""

    schedule: Schedule
    collator: Collator
    scale_loss_weights: Sequence[float]
    dice_weight: float
    quality_ramp: Sequence[float]

    def __call__(self, model: "TextCascade", batch: Batch, step: int) -> dict[str, Tensor]:
        parts = [
            [tensor.to(model.device, non_blocking=True) for tensor in crops]
            for crops in (batch.crops, self._mined(model, batch))
            if crops
        ]
        if not parts:
            return {"loss_english": 0 * next(model.english.parameters()).sum()}
        pixels, *wanted = parts[0] if len(parts) == 1 else map(torch.cat, zip(*parts, strict=True))
        maps = model.logits(batch.turn, pixels)
        if batch.turn == BLOCKS:
            (first, last), (maps, per_scale) = self.scale_loss_weights, maps
            alpha = first + (last - first) * self.schedule.progress(BLOCKS, step)
            joint = losses.map_losses(BLOCKS, maps, wanted, self.dice_weight)
            return joint | {"loss_scales": alpha * losses.per_scale_loss(per_scale, wanted)}
        if batch.turn == LINES:
            return losses.map_losses(LINES, maps, wanted, self.dice_weight)
        if batch.turn == INSTANCES:
            return losses.instance_losses(maps, pixels, wanted, self.quality_ramp)
        return {"loss_english": losses.likelihood_loss(maps, *wanted)}

    def _mined(self, model: "TextCascade", batch: Batch) -> list[Tensor]:
        """Crops of what the earlier networks find. Each of them runs once, on a whole batch."""
        if batch.mined_images is None:
            return []
        sampler, images = self.collator.sampler.reseeded(), batch.mined_images.numpy()
        pictures = [
            Picture(image, *labels, model.family.fill)
            for image, labels in zip(images, batch.mined_labels, strict=True)
        ]
        with inference_context(model.block_fcn):
            (maps,) = model.run(BLOCKS, images)
        if batch.turn == LINES:
            crops = stacked(*sampler.lines(pictures, maps))
        else:
            with inference_context(model.instance_networks.lines):
                found = sampler.found_lines(pictures, maps, model.run)
            crops = stacked(*sampler.instances(pictures, found))
        # Or training would reuse autocast's copies of the shared weights, which have no gradient.
        torch.clear_autocast_cache()
        return crops

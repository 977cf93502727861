"""A training step for each of the cascade's networks: its inputs, its targets and its losses."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import torch
from detectron2.evaluation import inference_context
from torch import Tensor

from ...families.cascade.family import BLOCKS, ENGLISH, INSTANCES, LINES
from . import losses
from .phases import Schedule
from .samples import Picture, Sampler

if TYPE_CHECKING:
    from .meta_arch import TextCascade

Losses = dict[str, Tensor]


@contextmanager
def _mining(model: "TextCascade") -> Iterator[None]:
    with inference_context(model):
        yield
    # Or training would reuse autocast's copies of the shared weights, which have no gradient.
    torch.clear_autocast_cache()


@dataclass(frozen=True)
class TrainingSteps:
    """See the keys of `MODEL.CASCADE` for the last four fields."""

    schedule: Schedule
    sampler: Sampler
    scale_loss_weights: Sequence[float]
    dice_weight: float
    quality_ramp: Sequence[float]
    mined_share: float

    def __call__(self, model: "TextCascade", pictures: list[Picture], step: int) -> Losses:
        turn = self.schedule.turn(step)
        if turn == BLOCKS:
            return self._blocks(model, pictures, self.schedule.progress(BLOCKS, step))
        take = {LINES: self._lines, INSTANCES: self._instances, ENGLISH: self._english}[turn]
        return take(model, pictures)

    def _blocks(self, model: "TextCascade", pictures: list[Picture], progress: float) -> Losses:
        targets = [self.sampler.painter.blocks(p.words, p.dont_care, p.whole) for p in pictures]
        wanted = losses.stacked(targets, model.device)
        images = model.on_device(np.stack([picture.image for picture in pictures]))
        maps, per_scale = model.logits(BLOCKS, images)
        first, last = self.scale_loss_weights
        alpha = first + (last - first) * progress
        joint = losses.map_losses(BLOCKS, maps, wanted, self.dice_weight)
        return joint | {"loss_scales": alpha * losses.per_scale_loss(per_scale, wanted)}

    def _lines(self, model: "TextCascade", pictures: list[Picture]) -> Losses:
        with _mining(model):
            blocks = [model.run(BLOCKS, p.image[None])[0][0] for p in self._mined(pictures)]
        blocks += [self.sampler.perfect_maps(picture) for picture in pictures[len(blocks) :]]
        crops, targets = self.sampler.lines(pictures, blocks)
        maps = model.logits(LINES, model.on_device(crops))
        wanted = losses.stacked(targets, model.device)
        return losses.map_losses(LINES, maps, wanted, self.dice_weight)

    def _instances(self, model: "TextCascade", pictures: list[Picture]) -> Losses:
        with _mining(model):
            find = partial(model.family.find_lines, run=model.run)
            lines = [find(p.image, cut=p.cut)[2] for p in self._mined(pictures)]
        crops, shapes = self.sampler.instances(pictures, lines)
        pixels, wanted = model.on_device(crops), losses.stacked(shapes, model.device)
        maps = model.logits(INSTANCES, pixels)
        return losses.instance_losses(maps, pixels, wanted, self.quality_ramp)

    def _english(self, model: "TextCascade", pictures: list[Picture]) -> Losses:
        texts = [word.text for picture in pictures for word in picture.words]
        if texts and not any(texts):
            # Background alone would teach it that nothing is English.
            return {"loss_english": 0 * next(model.english.parameters()).sum()}
        patches, labels = map(model.on_device, self.sampler.english(pictures))
        return {"loss_english": losses.likelihood_loss(model.logits(ENGLISH, patches), labels)}

    def _mined(self, pictures: list[Picture]) -> list[Picture]:
        """The pictures whose crops follow what the earlier networks find, mistakes and all."""
        return pictures[: round(self.mined_share * len(pictures))]

"""The cascade's fine-tuning of its shared trunk at a lower rate (section 4.3 of its paper)."""

import torch
from detectron2.engine import HookBase

from .phases import Schedule


class TrunkRate(HookBase):
    """Shortens the shared trunk's steps, which for any optimiser is to lower its learning rate."""

    def __init__(self, schedule: Schedule, weights: list[torch.Tensor]) -> None:
        self.schedule = schedule
        self.weights = weights

    def before_step(self) -> None:
        self.rate = self.schedule.phase(self.trainer.iter).trunk_rate
        self.before = [weight.detach().clone() for weight in self.weights if self.rate != 1]

    @torch.no_grad()
    def after_step(self) -> None:
        for weight, before in zip(self.weights, self.before, strict=False):
            weight.lerp_(before, 1 - self.rate)

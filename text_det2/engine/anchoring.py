"""Keeping a model general while it learns a few pictures. docs/benchmarks.md has the trials."""

import torch
from detectron2.engine import HookBase
from torch import nn

from ..modeling.weights import TRUNK

REPLAYED_SHARE = 0.25  # of the crops are generated
LEARNT_SHARE = 0.5  # of the change in each weight is kept
MEMORY = 200  # steps at the full rate, over which a change that is not renewed fades


class Anchor(HookBase):
    """Holds a model near the weights that it has now, however long it trains.

    Args:
        model: in training mode. An R-CNN's trunk is frozen.
        rate: the highest learning rate.
    """

    def __init__(self, model: nn.Module, rate: float) -> None:
        for name, weight in model.named_parameters():
            if name.startswith(TRUNK):
                weight.requires_grad_(False)
        self._rate = rate
        self._starts = [(w, w.detach().clone()) for w in model.parameters() if w.requires_grad]

    def after_step(self) -> None:
        self._pull(self.trainer.optimizer.param_groups[0]["lr"] / self._rate / MEMORY)

    def after_train(self) -> None:
        self._pull(1 - LEARNT_SHARE)

    @torch.no_grad()
    def _pull(self, share: float) -> None:
        for weight, start in self._starts:
            weight.lerp_(start, share)

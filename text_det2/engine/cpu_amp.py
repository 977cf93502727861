"""Mixed precision on a CPU. Detectron2's `AMPTrainer` needs CUDA."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from detectron2.engine import SimpleTrainer
from torch import Tensor, nn


def _in_float32(forward: Callable[[Tensor], Tensor], features: Tensor) -> Tensor:
    with torch.autocast("cpu", enabled=False):
        return forward(features.float()).to(features.dtype)


class CpuAMPTrainer(SimpleTrainer):
    """Trains in bfloat16, which needs no loss scaling."""

    def __init__(self, model: nn.Module, data_loader: Any, optimizer: Any) -> None:
        super().__init__(model, data_loader, optimizer)
        for layer in model.modules():
            is_depthwise = isinstance(layer, nn.Conv2d) and layer.groups == layer.in_channels > 1
            # In bfloat16, PyTorch finds the gradients of these up to twenty times slower.
            if is_depthwise and (layer.stride[1] > 1 or layer.kernel_size[1] > 3):
                layer.forward = partial(_in_float32, layer.forward)

    def run_step(self) -> None:
        with torch.autocast("cpu"):
            super().run_step()

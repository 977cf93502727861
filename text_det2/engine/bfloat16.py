"""Mixed precision in bfloat16. Detectron2's `AMPTrainer` needs CUDA, and takes float16."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from detectron2.engine import SimpleTrainer
from torch import Tensor, nn


def _in_float32(forward: Callable[[Tensor], Tensor], features: Tensor) -> Tensor:
    with torch.autocast("cpu", enabled=False):
        return forward(features.float()).to(features.dtype)


def has_bfloat16(device: str) -> bool:
    return device == "cpu" or torch.cuda.is_bf16_supported(including_emulation=False)


class Bfloat16Trainer(SimpleTrainer):
    """Trains in bfloat16, which needs no loss scaling."""

    def __init__(self, model: nn.Module, data_loader: Any, optimizer: Any) -> None:
        super().__init__(model, data_loader, optimizer)
        self.device_type = next(model.parameters()).device.type
        for layer in model.modules() if self.device_type == "cpu" else ():
            is_depthwise = isinstance(layer, nn.Conv2d) and layer.groups == layer.in_channels > 1
            # In bfloat16, PyTorch finds the gradients of these up to twenty times slower.
            if is_depthwise and (layer.stride[1] > 1 or layer.kernel_size[1] > 3):
                layer.forward = partial(_in_float32, layer.forward)

    def run_step(self) -> None:
        with torch.autocast(self.device_type, torch.bfloat16):
            super().run_step()

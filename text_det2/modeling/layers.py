"""Small building blocks that the networks share."""

from dataclasses import dataclass
from functools import wraps
from typing import Any, dataclass_transform

from detectron2.config import configurable
from detectron2.layers import get_norm
from torch import nn


@dataclass_transform()
def dataclass_module[M: nn.Module](cls: type[M]) -> type[M]:
    """`dataclass` for a module, and `configurable` too if it has `from_config`.

    A field that holds layers takes no default, since the class's value would hide them.
    """
    assign = dataclass(cls, eq=False, repr=False).__init__

    @wraps(assign)
    def init(self: M, *args: Any, **fields: Any) -> None:
        nn.Module.__init__(self)
        assign(self, *args, **fields)

    cls.__init__ = configurable(init) if hasattr(cls, "from_config") else init
    return cls


def conv_block(
    in_channels: int,
    out_channels: int,
    kernel: int,
    norm: str = "",
    *,
    dilation: int = 1,
    groups: int = 1,
    relu: bool = True,
) -> nn.Sequential:
    """A size-keeping convolution, then Detectron2's `norm` if one is named, then a ReLU."""
    padding = dilation * (kernel // 2)
    conv = nn.Conv2d(in_channels, out_channels, kernel, 1, padding, dilation, groups, bias=not norm)
    layers = [conv, get_norm(norm, out_channels), nn.ReLU(inplace=True) if relu else None]
    return nn.Sequential(*(layer for layer in layers if layer is not None))


def init_he(module: nn.Module) -> None:
    """Draw convolutions' weights so that a signal keeps its size through them and their ReLUs."""
    for layer in module.modules():
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight)


def init_gaussian(module: nn.Module, std: float) -> None:
    """Draw every weight from N(0, std²) and zero every bias. A `std` of 0 changes nothing."""
    for layer in module.modules():
        if std and isinstance(layer, nn.Conv2d | nn.ConvTranspose2d | nn.Linear):
            nn.init.normal_(layer.weight, std=std)
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)

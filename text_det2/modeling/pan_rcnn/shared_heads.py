"""What pooled features go through first. Each gives maps (R, C, S, S) and vectors (R, D)."""

from timm.layers import freeze_batch_norm_2d
from torch import Tensor, nn

from ...errors import InputError
from ..backbone.trunk import create_timm_model
from ..layers import conv_block


class Res5Head(nn.Module):
    """The fifth stage of a timm ResNet or ResNeXt, without its stride."""

    def __init__(self, name: str, *, pretrained: bool, frozen_norm: bool) -> None:
        super().__init__()
        resnet = create_timm_model(name, pretrained)
        if not hasattr(resnet, "layer4"):
            raise InputError(f"MODEL.QUAD_HEAD.RES5 must name a ResNet or ResNeXt, not {name}.")
        self.res5 = freeze_batch_norm_2d(resnet.layer4) if frozen_norm else resnet.layer4
        for layer in self.res5.modules():
            if isinstance(layer, nn.Conv2d | nn.AvgPool2d):
                layer.stride = (1, 1)
            if isinstance(layer, nn.AvgPool2d):
                layer.kernel_size = (1, 1)
        self.in_channels = self.res5[0].conv1.in_channels
        self.map_channels = self.vector_channels = resnet.num_features

    def forward(self, pooled: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.res5(pooled)
        return maps, maps.mean(dim=(2, 3))


class LightHead(nn.Module):
    """A convolution and a linear layer, for trunks that have no res5 and for speed."""

    def __init__(self, channels: int, vector_channels: int, cells: int, norm: str) -> None:
        super().__init__()
        self.in_channels = self.map_channels = channels
        self.vector_channels = vector_channels
        self.conv = conv_block(channels, channels, 3, norm)
        self.linear = nn.Linear(channels * cells, vector_channels)

    def forward(self, pooled: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.conv(pooled)
        return maps, self.linear(maps.flatten(1)).relu()

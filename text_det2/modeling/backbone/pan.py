"""The Pyramid Attention Network (section 3.1 of the paper)."""

from collections.abc import Sequence

import torch
from detectron2.config import CfgNode
from detectron2.layers import ShapeSpec
from detectron2.modeling import BACKBONE_REGISTRY, Backbone
from torch import Tensor, nn
from torch.nn import functional as F

from ...config.defaults import fields_of
from ..layers import conv_block, init_gaussian
from .levels import Levels
from .trunk import PYRAMID_STRIDES, build_trunk, pyramid_inputs


def _global_mean(features: Tensor) -> Tensor:
    """(B, C, 1, 1). Unlike pooling's, this gradient keeps the layers below in channels-last."""
    return features.permute(0, 2, 3, 1).mean(dim=(1, 2))[..., None, None]


class FeaturePyramidAttention(nn.Module):
    """FPA: context from dilated convolutions gates the features, and a global term is added."""

    def __init__(
        self, in_channels: int, channels: int, dilations: Sequence[int], norm: str, init_std: float
    ) -> None:
        super().__init__()
        self.context = nn.ModuleList(
            conv_block(in_channels, channels, 3, norm, dilation=rate) for rate in dilations
        )
        self.gate = nn.Conv2d(channels * len(dilations), channels, 1)
        self.project = conv_block(in_channels, channels, 1, norm, relu=False)
        self.pooled = nn.Conv2d(in_channels, channels, 1)
        init_gaussian(self, init_std)
        nn.init.ones_(self.gate.bias)

    def forward(self, features: Tensor) -> Tensor:
        gate = self.gate(torch.cat([branch(features) for branch in self.context], dim=1))
        return self.project(features) * gate + self.pooled(_global_mean(features))


class GlobalAttentionUpsample(nn.Module):
    """GAU: the mean of the level above weights the channels of the level below."""

    def __init__(
        self, in_channels: int, channels: int, kernel: int, norm: str, init_std: float
    ) -> None:
        super().__init__()
        self.reduce = conv_block(in_channels, channels, kernel, norm)
        # The paper's instance norm would turn a pooled 1 × 1 map into a constant.
        across_channels = nn.GroupNorm(1, channels)
        self.gate = nn.Sequential(nn.Conv2d(channels, channels, 1), across_channels, nn.ReLU())
        init_gaussian(self, init_std)
        # Gates start near 1, or some of the low level's channels would begin switched off.
        nn.init.constant_(across_channels.weight, 0.1)
        nn.init.ones_(across_channels.bias)

    def forward(self, low: Tensor, high: Tensor) -> Tensor:
        gate = self.gate(_global_mean(high))  # (B, C, 1, 1)
        return self.reduce(low) * gate + F.interpolate(high, scale_factor=2.0, mode="nearest")


class PAN(Backbone):
    """Gives p2, p3 and p4 from any trunk that has features at strides 4, 8 and 16.

    Args:
        bottom_up: the trunk.
        init_std: the deviation of the new layers' first weights. 0 keeps PyTorch's own.
        others: see the keys of MODEL.PAN.

    Returns:
        For (B, 3, H, W) images, each level's (B, channels, H / stride, W / stride) features.
    """

    def __init__(
        self,
        bottom_up: Backbone,
        *,
        channels: int,
        dilations: Sequence[int],
        gau_kernels: Sequence[int],
        norm: str,
        init_std: float,
    ) -> None:
        super().__init__()
        self.bottom_up = bottom_up
        self.in_features = pyramid_inputs(bottom_up)
        c2, c3, c4 = (bottom_up.output_shape()[name].channels for name in self.in_features)
        self.fpa = FeaturePyramidAttention(c4, channels, dilations, norm, init_std)
        self.gau3 = GlobalAttentionUpsample(c3, channels, gau_kernels[1], norm, init_std)
        self.gau2 = GlobalAttentionUpsample(c2, channels, gau_kernels[0], norm, init_std)

        self._out_features = ["p2", "p3", "p4"]
        self._out_feature_channels = dict.fromkeys(self._out_features, channels)
        self._out_feature_strides = dict(zip(self._out_features, PYRAMID_STRIDES, strict=True))

    @property
    def size_divisibility(self) -> int:
        return max(PYRAMID_STRIDES[-1], self.bottom_up.size_divisibility)

    def output_shape(self) -> Levels:
        return Levels(super().output_shape())

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        features = self.bottom_up(images)
        c2, c3, c4 = (features[name] for name in self.in_features)
        p4 = self.fpa(c4)
        p3 = self.gau3(c3, p4)
        return {"p2": self.gau2(c2, p3), "p3": p3, "p4": p4}


@BACKBONE_REGISTRY.register()
def build_pan_backbone(cfg: CfgNode, input_shape: ShapeSpec) -> PAN:
    """Gives p2, p3 and p4 from the trunk of MODEL.TRUNK. See `PAN` for the shapes.

    Args:
        cfg: with the keys of MODEL.PAN.
        input_shape: that of the images, for a trunk from Detectron2's registry.
    """
    trunk = build_trunk(cfg, input_shape)
    return PAN(trunk, init_std=cfg.MODEL.INIT_STD, **fields_of(cfg.MODEL.PAN))

"""The block FCN (Fig. 3), TL-CNN and IA-CNN (Fig. 6), and the English classifier."""

import copy
from collections.abc import Sequence
from itertools import pairwise

import torch
from detectron2.modeling import Backbone
from torch import Tensor, nn
from torch.nn import functional as F

from ...families.cascade.maps import SIZE_MULTIPLE
from ..backbone.trunk import pyramid_inputs
from ..layers import conv_block, init_gaussian

SCALES = (1.0, 0.5, 0.25)
_TEXT_PRIOR = -2.0  # the first logit of every map: most of a picture is background


def sharing_weights(module: nn.Module) -> nn.Module:
    """A twin with the very same parameters, and batch-norm statistics of its own."""
    return copy.deepcopy(module, {id(weight): weight for weight in module.parameters()})


class Unpooling(nn.Module):
    """From a trunk's stride 16 to stride 4 in two steps. `widths` are those at 16, 8 and 4."""

    def __init__(self, trunk: Backbone, widths: Sequence[int], skips: bool, std: float) -> None:
        super().__init__()
        self.in_features = pyramid_inputs(trunk)[::-1]
        top, *lower = (trunk.output_shape()[name].channels for name in self.in_features)
        self.top = conv_block(top, widths[0], 3, "BN", dilation=2)
        self.narrow = nn.ModuleList(nn.Conv2d(*pair, 1) for pair in pairwise(widths))
        self.smooth = nn.ModuleList(conv_block(width, width, 3, "BN") for width in widths[1:])
        self.skips = nn.ModuleList(
            conv_block(*pair, 1, "BN", relu=False)
            for pair in zip(lower, widths[1:], strict=True)
            if skips
        )
        init_gaussian(self, std)

    def forward(self, features: dict[str, Tensor]) -> Tensor:
        top, *lower = (features[name] for name in self.in_features)
        maps = self.top(top)
        for step, (narrow, smooth) in enumerate(zip(self.narrow, self.smooth, strict=True)):
            maps = F.interpolate(narrow(maps), scale_factor=2.0, mode="nearest")
            maps = smooth(maps + self.skips[step](lower[step]) if self.skips else maps)
        return maps


def _prediction(width: int, outputs: int, std: float) -> nn.Conv2d:
    layer = nn.Conv2d(width, outputs, 1)
    init_gaussian(layer, std)
    nn.init.constant_(layer.bias[:1], _TEXT_PRIOR)
    return layer


class BlockFCN(nn.Module):
    """One network at three scales, and a joint prediction from all of them."""

    size_divisibility = SIZE_MULTIPLE

    def __init__(
        self, trunk: Backbone, widths: Sequence[int], outputs: int, skips: bool, init_std: float
    ) -> None:
        super().__init__()
        first = nn.Sequential(trunk, Unpooling(trunk, widths, skips, init_std))
        self.branches = nn.ModuleList([first, *(sharing_weights(first) for _ in SCALES[1:])])
        width = widths[-1]
        self.per_scale = nn.ModuleList(_prediction(width, 1, init_std) for _ in SCALES)
        mix = conv_block(len(SCALES) * width, 2 * width, 1, "BN")
        init_gaussian(mix, init_std)
        self.joint = nn.Sequential(mix, _prediction(2 * width, outputs, init_std))

    def forward(self, images: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The joint (B, C, H / 4, W / 4) maps, and each scale's own logits at its own size."""
        features = []
        for index, branch in enumerate(self.branches):
            images = F.avg_pool2d(images, 2) if index else images
            features.append(branch(images))
        enlarged = [
            F.interpolate(maps, scale_factor=1 / scale, mode="bilinear") if scale < 1 else maps
            for maps, scale in zip(features, SCALES, strict=True)
        ]
        per_scale = [layer(maps) for layer, maps in zip(self.per_scale, features, strict=True)]
        return self.joint(torch.cat(enlarged, dim=1)), per_scale


class InstanceNetworks(nn.Module):
    """TL-CNN and IA-CNN: one trunk, each with its own first convolution and last layers."""

    def __init__(
        self,
        trunk: Backbone,
        widths: Sequence[int],
        outputs: tuple[int, int],
        skips: bool,
        init_std: float,
    ) -> None:
        super().__init__()
        twin = sharing_weights(trunk.requires_grad_())
        first = first_convolution(twin)
        first.weight, first.in_channels = nn.Parameter(with_line_channel(first.weight.data)), 4
        if first.bias is not None:
            first.bias = nn.Parameter(first.bias.data.clone())
        init_gaussian(first, init_std)
        self.lines, self.instances = (
            nn.Sequential(
                branch,
                Unpooling(branch, widths, skips, init_std),
                _prediction(widths[-1], count, init_std),
            )
            for branch, count in zip((trunk, twin), outputs, strict=True)
        )

    def shared_parameters(self) -> list[nn.Parameter]:
        of_instances = set(self.instances.parameters())
        return [weight for weight in self.lines.parameters() if weight in of_instances]


def first_convolution(trunk: nn.Module, channels: int = 3) -> nn.Conv2d:
    layers = (layer for layer in trunk.modules() if isinstance(layer, nn.Conv2d))
    return next(layer for layer in layers if layer.in_channels == channels)


def with_line_channel(weight: Tensor) -> Tensor:
    """(O, 3, K, K) filters with a fourth input, small enough to leave them as they were."""
    # Seeded, as every rank makes its own when it loads a PAN model's trunk.
    noise = torch.randn(weight[:, :1].shape, generator=torch.Generator().manual_seed(0))
    return torch.cat([weight, 0.1 * weight.std() * noise.to(weight)], dim=1)


class EnglishClassifier(nn.Sequential):
    """From (B, 3, H, W) word patches to (B,) logits of their being in Latin letters or digits."""

    def __init__(self) -> None:
        widths, layers = (3, 16, 32, 48, 64), []
        for pair in pairwise(widths):
            layers += [conv_block(*pair, 3, "BN"), nn.MaxPool2d(2)]
        super().__init__(*layers[:-1], nn.Conv2d(widths[-1], 1, 1))

    def forward(self, patches: Tensor) -> Tensor:
        return super().forward(patches).mean(dim=(1, 2, 3))

"""The bottom-up network: any timm model, or any backbone in Detectron2's registry."""

import logging
from typing import Any

import timm
import torch
from detectron2.config import CfgNode
from detectron2.layers import ShapeSpec
from detectron2.modeling import BACKBONE_REGISTRY, Backbone
from timm.layers import freeze_batch_norm_2d
from timm.models import EfficientNetFeatures, MobileNetV3Features
from torch import Tensor, nn

from ...errors import InputError

PYRAMID_STRIDES = (4, 8, 16)

# timm warns of the classifier's weights whenever a model is loaded without its classifier.
logging.getLogger("timm.models._builder").addFilter(
    lambda record: not record.getMessage().startswith("Unexpected keys")
)


def create_timm_model(name: str, pretrained: bool, **options: Any) -> nn.Module:
    if not timm.is_model(name):
        raise InputError(
            f"{name!r} is neither a timm model nor a registered backbone. "
            "If it is your own, name its module with --import."
        )
    try:
        return timm.create_model(name, pretrained=pretrained, **options)
    except Exception as error:  # a failed download, an unknown tag, or no feature maps
        raise InputError(f"timm cannot give {name!r}: {error}") from error


def wants_imagenet_weights(cfg: CfgNode) -> bool:
    """A checkpoint would overwrite them, so with one there is nothing to download."""
    return cfg.MODEL.TRUNK.PRETRAINED and not cfg.MODEL.WEIGHTS


class TimmTrunk(Backbone):
    """A timm model cut after stride 16.

    Args:
        name: timm's name for it.
        pretrained: whether to download its ImageNet weights.
        freeze_at: fixes the weights up to stride 2 ** freeze_at, as for Detectron2's ResNet.

    Returns:
        For (B, 3, H, W) images, res2, res3 and res4, each (B, C, H / stride, W / stride).
    """

    def __init__(
        self, name: str, *, pretrained: bool = False, frozen_norm: bool = False, freeze_at: int = 0
    ) -> None:
        super().__init__()
        with torch.device("meta"):
            strides = create_timm_model(name, False, features_only=True).feature_info.reduction()
        if not set(PYRAMID_STRIDES) <= set(strides):
            raise InputError(f"{name} has features at strides {strides}, but needs 4, 8 and 16.")
        self.strides = [stride for stride in sorted(set(strides)) if 2 <= stride <= 16]
        indices = [strides.index(stride) for stride in self.strides]
        self.net = create_timm_model(name, pretrained, features_only=True, out_indices=indices)
        if isinstance(self.net, EfficientNetFeatures | MobileNetV3Features):
            # Unlike the rest, these would go on to run their deeper stages.
            self.net.blocks = self.net.blocks[: self.net.feature_info.get("stage")[-1]]
        if frozen_norm:
            self.net = freeze_batch_norm_2d(self.net)
        self._check_features(name)
        self._freeze_up_to(2**freeze_at)

        self._out_features = ["res2", "res3", "res4"]
        channels = self.net.feature_info.channels()[-3:]
        self._out_feature_channels = dict(zip(self._out_features, channels, strict=True))
        self._out_feature_strides = dict(zip(self._out_features, PYRAMID_STRIDES, strict=True))

    @torch.no_grad()
    def _check_features(self, name: str) -> None:
        """Many transformers take one size of picture only, or put the channels last."""
        height, width = 128, 192
        advice = "Choose a convolutional one, such as resnet50 or convnext_tiny."
        try:
            features = self.net.eval()(torch.zeros(1, 3, height, width))
        except Exception as error:
            raise InputError(
                f"{name} cannot be a trunk: it needs pictures of a set size ({error}). {advice}"
            ) from error
        self.net.train()
        shapes = [tuple(level.shape) for level in features[-3:]]
        levels = zip(self.net.feature_info.channels()[-3:], PYRAMID_STRIDES, strict=True)
        wanted = [(1, channels, height // stride, width // stride) for channels, stride in levels]
        if shapes != wanted:
            raise InputError(
                f"{name} cannot be a trunk: it gives maps of {shapes}, not {wanted}. {advice}"
            )

    def _freeze_up_to(self, stride: int) -> None:
        count = sum(level <= stride for level in self.strides)
        if not count:
            return
        # Following the gradient finds a stage's weights whatever the model calls them.
        with torch.enable_grad():
            self.net.eval()(torch.zeros(1, 3, 64, 64))[count - 1].sum().backward()
        for parameter in self.net.train().parameters():
            parameter.requires_grad_(parameter.grad is None)
        self.net.zero_grad()

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        return dict(zip(self._out_features, self.net(images)[-3:], strict=True))


def build_trunk(cfg: CfgNode, input_shape: ShapeSpec) -> Backbone:
    options = cfg.MODEL.TRUNK
    if options.NAME in BACKBONE_REGISTRY:
        return BACKBONE_REGISTRY.get(options.NAME)(cfg, input_shape)
    return TimmTrunk(
        options.NAME,
        pretrained=wants_imagenet_weights(cfg),
        frozen_norm=options.FROZEN_NORM,
        freeze_at=cfg.MODEL.BACKBONE.FREEZE_AT,
    )


def pyramid_inputs(trunk: Backbone) -> list[str]:
    """The names of a trunk's features at strides 4, 8 and 16."""
    names = {shape.stride: name for name, shape in trunk.output_shape().items()}
    if not set(PYRAMID_STRIDES) <= set(names):
        raise InputError(
            f"The trunk gives features at strides {sorted(names)}, but needs 4, 8 and 16. "
            "For Detectron2's ResNet, list res2, res3 and res4 in MODEL.RESNETS.OUT_FEATURES."
        )
    return [names[stride] for stride in PYRAMID_STRIDES]

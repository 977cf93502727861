"""A dense map of where text is and how tall, which needs no box to fit it."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...families.pan.text_map import CORE, LOG_HEIGHT, TEXT
from ..layers import conv_block, init_gaussian

_PRIOR_LOGIT = -3.0
# Added to each picture's count of cells on text. A page then weighs little more than a sign.
_LEAST_CELLS = 200
_HEIGHT_WEIGHT = 0.5


class TextMapHead(nn.Module):
    def __init__(self, in_channels: int, channels: int, norm: str, loss_weight: float) -> None:
        super().__init__()
        self.convs = nn.Sequential(
            conv_block(in_channels, channels, 1, norm), conv_block(channels, channels, 3, norm)
        )
        self.predictor = nn.Conv2d(channels, 3, 1)
        init_gaussian(self.predictor, 0.1)
        nn.init.constant_(self.predictor.bias[:LOG_HEIGHT], _PRIOR_LOGIT)
        self.loss_weight = loss_weight

    def forward(self, features: Tensor) -> Tensor:
        """
        Args:
            features: (B, C, H / 4, W / 4), the finest level of the pyramid.

        Returns:
            (B, 3, H / 4, W / 4): the probabilities of text and of a word's core, and log heights.
        """
        logits, log_heights = self.predictor(self.convs(features)).float().split(LOG_HEIGHT, dim=1)
        return torch.cat([logits.sigmoid(), log_heights], dim=1)

    def losses(self, features: Tensor, painted: Tensor) -> dict[str, Tensor]:
        """`painted` is (B, 2, 3, H / 4, W / 4) targets and weights, perhaps without padding."""
        targets, weights = painted.unbind(dim=1)
        outputs = self.predictor(self.convs(features)).float().contiguous()
        outputs = outputs[..., : painted.shape[-2], : painted.shape[-1]]
        count = (weights * targets)[:, TEXT].sum(dim=(1, 2)) + _LEAST_CELLS
        weights = weights * (self.loss_weight / len(painted) / count)[:, None, None, None]
        losses = {
            name: F.binary_cross_entropy_with_logits(
                outputs[:, channel], targets[:, channel], weights[:, channel], reduction="sum"
            )
            for name, channel in (("loss_map_text", TEXT), ("loss_map_core", CORE))
        }
        errors = F.smooth_l1_loss(
            outputs[:, LOG_HEIGHT], targets[:, LOG_HEIGHT], beta=0.1, reduction="none"
        )
        return losses | {
            "loss_map_height": _HEIGHT_WEIGHT * (errors * weights[:, LOG_HEIGHT]).sum()
        }

"""The mask prediction network (Fig. 5), and its targets."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..layers import conv_block

_OVERSAMPLING = 4


class MaskHead(nn.Sequential):
    """From (R, C, H, W) maps to (R, 1, 2H, 2W) logits."""

    def __init__(self, in_channels: int, channels: int, convs: int, norm: str) -> None:
        widths = [in_channels] + [channels] * convs
        super().__init__(
            *(conv_block(width, channels, 3, norm) for width in widths[:-1]),
            nn.ConvTranspose2d(widths[-1], channels, 2, stride=2),
            nn.ReLU(inplace=True),
            nn.Conv2d(channels, 1, 1),
        )


def mask_targets(outlines: Tensor, frames: Tensor, size: Sequence[int]) -> Tensor:
    """The share of each (H, W) cell of (M, 2, 3) frames that their (M, K, 2) outlines cover."""
    (a, b, left), (c, d, top) = frames[..., None, None].permute(1, 2, 0, 3, 4)
    x, y = outlines[:, None, :, 0] - left, outlines[:, None, :, 1] - top  # (M, 1, K)
    x, y = size[1] * (d * x - b * y) / (a * d - b * c), (a * y - c * x) / (a * d - b * c)
    next_x, next_y, count = x.roll(1, 2), y.roll(1, 2), size[0] * _OVERSAMPLING
    scan_lines = (torch.arange(count, device=x.device)[:, None] + 0.5) / count
    way = (y > scan_lines).float() - (next_y > scan_lines).float()  # (M, S, K), 0 if not crossed
    crossings = x + (next_x - x) * (scan_lines - y) / (next_y - y).where(way != 0, 1)
    # A crossing covers the cells to its right, and a part of its own.
    crossings = crossings.nan_to_num().clamp(0, size[1])
    cells, steps = crossings.long(), way.new_zeros(*way.shape[:2], size[1] + 2)
    steps.scatter_add_(2, cells, way * (1 - crossings.frac()))
    steps.scatter_add_(2, cells + 1, way * crossings.frac())
    covered = steps[..., : size[1]].cumsum(dim=2).abs().clamp(max=1)
    return covered.unflatten(1, (size[0], _OVERSAMPLING)).mean(dim=2)

"""Pooling from the pyramid: in upright boxes (section 3.3), or in any frame."""

from collections.abc import Sequence

import torch
from detectron2.config import CfgNode
from detectron2.layers import ROIAlign, ShapeSpec
from detectron2.modeling.poolers import ROIPooler
from detectron2.structures import Boxes
from torch import Tensor, nn

from ...geometry.frames import box_frames
from ..layers import conv_block


class SkipROIAlign(nn.Module):
    """RoIAlign on each level, then a 1 × 1 convolution over them all.

    Args:
        levels: the shapes of the pyramid's levels.
        channels, size: of the output.
        sampling_ratio: samples to a side of a cell.

    Returns:
        (R, channels, size, size) maps of (R, 4) boxes in the (R,) pictures `images`.
    """

    def __init__(
        self, levels: Sequence[ShapeSpec], channels: int, size: int, sampling_ratio: int, norm: str
    ) -> None:
        super().__init__()
        self.aligns = nn.ModuleList(
            ROIAlign((size, size), 1 / level.stride, sampling_ratio, aligned=True)
            for level in levels
        )
        self.reduce = conv_block(sum(level.channels for level in levels), channels, 1, norm)

    def forward(self, features: Sequence[Tensor], images: Tensor, boxes: Tensor) -> Tensor:
        rois = torch.cat([images[:, None].float(), boxes], dim=1)
        # In half precision a coordinate beyond 1024 has no fraction left.
        pooled = [align(x.float(), rois) for align, x in zip(self.aligns, features, strict=True)]
        return self.reduce(torch.cat(pooled, dim=1))


class OneLevelROIAlign(nn.Module):
    """Detectron2's pooling, from the level that suits each RoI's size, brought to a new width."""

    def __init__(
        self, levels: Sequence[ShapeSpec], channels: int, size: int, sampling_ratio: int, norm: str
    ) -> None:
        super().__init__()
        scales = [1 / level.stride for level in levels]
        self.pooler = ROIPooler(size, scales, sampling_ratio, "ROIAlignV2")
        self.reduce = conv_block(levels[0].channels, channels, 1, norm)

    def forward(self, features: Sequence[Tensor], images: Tensor, boxes: Tensor) -> Tensor:
        """`images` must be in order."""
        count = len(features[0])
        parts = [boxes] if count == 1 else boxes.split(images.bincount(minlength=count).tolist())
        return self.reduce(self.pooler([x.float() for x in features], [*map(Boxes, parts)]))


def sample_bilinear(features: Tensor, images: Tensor, points: Tensor) -> Tensor:
    """(R, P, C) values of (B, C, H, W) features at (R, P, 2) points of the (R,) `images`.

    Points are x, y in cells, with a cell's centre at + 0.5. Beyond the edge, the edge repeats.
    `grid_sample` gives the same, but on a CPU it takes 1.6 times as long to train with, and 7
    times as long in ONNX Runtime.
    """
    _, channels, height, width = features.shape
    rows = features.permute(0, 2, 3, 1).reshape(-1, channels)
    x, y = (points - 0.5).unbind(dim=2)
    left, top = x.floor(), y.floor()
    across, down = (1 - (x - left), x - left), (1 - (y - top), y - top)

    def at(column: Tensor, row: Tensor) -> Tensor:
        row = images[:, None] * height + row.long().clamp(min=0).clamp(max=height - 1)
        return row * width + column.long().clamp(min=0).clamp(max=width - 1)

    corners = torch.stack([at(left + dx, top + dy) for dy in (0, 1) for dx in (0, 1)])
    shares = torch.stack([across[dx] * down[dy] for dy in (0, 1) for dx in (0, 1)])  # (4, R, P)
    values = rows.index_select(0, corners.flatten()).reshape(*corners.shape, channels)
    terms = values * shares[..., None]
    # The sum over the corners, in a form that halves ONNX Runtime's time for this function.
    return (terms.new_ones(1, 4) @ terms.flatten(1)).reshape(terms.shape[1:])


class SkipFrameAlign(nn.Module):
    """Skip-RoIAlign in turned frames, so that a slanted word fills its map as a level one does."""

    def __init__(
        self, levels: Sequence[ShapeSpec], out_channels: int, *, size: Sequence[int], norm: str
    ) -> None:
        super().__init__()
        self.strides = [level.stride for level in levels]
        self.size = tuple(size)
        y, x = torch.meshgrid(*((torch.arange(n) + 0.5) / n for n in size), indexing="ij")
        grid = torch.stack([x, y], dim=2).reshape(-1, 2)  # (P, 2) in the unit square
        self.register_buffer("grid", grid, persistent=False)
        self.channels = sum(level.channels for level in levels)
        self.reduce = conv_block(self.channels, out_channels, 1, norm)

    def forward(self, features: Sequence[Tensor], images: Tensor, frames: Tensor) -> Tensor:
        """(R, C, H, W) maps for (R, 2, 3) frames in the (R,) pictures `images`."""
        across, down, origin = frames[:, None].unbind(dim=3)  # each (R, 1, 2)
        # Not a matrix product, which AMP would run in half precision.
        points = origin + self.grid[:, :1] * across + self.grid[:, 1:] * down
        pooled = [
            sample_bilinear(level, images, points / stride)
            for level, stride in zip(features, self.strides, strict=True)
        ]
        maps = torch.cat(pooled, dim=2).reshape(-1, *self.size, self.channels)
        return self.reduce(maps.permute(0, 3, 1, 2))


class SkipPointAlign(SkipFrameAlign):
    """`SkipROIAlign` at a sampling ratio of 1, in a form whose gradient a CPU finds far faster."""

    def forward(self, features: Sequence[Tensor], images: Tensor, boxes: Tensor) -> Tensor:
        return super().forward(features, images, box_frames(boxes))


def build_box_pooler(options: CfgNode, levels: Sequence[ShapeSpec], out_channels: int) -> nn.Module:
    """The pooler that `MODEL.QUAD_HEAD` describes."""
    size, ratio = options.POOLER_RESOLUTION, options.POOLER_SAMPLING_RATIO
    if options.SKIP_ROI_ALIGN and ratio == 1:
        return SkipPointAlign(levels, out_channels, size=(size, size), norm=options.NORM)
    kind = SkipROIAlign if options.SKIP_ROI_ALIGN else OneLevelROIAlign
    return kind(levels, out_channels, size, ratio, options.NORM)

"""`make_convex` for tensors. OpenCV is far quicker for the few dented quads of one picture."""

import torch
from torch import Tensor

from ...geometry.polygons import clockwise
from ...geometry.quads import is_convex


def make_convex(quads: Tensor) -> Tensor:
    """(N, 4, 2) clockwise quads. A crossed or dented one becomes its least rectangle."""
    quads = clockwise(quads.double())  # which mixed precision leaves alone
    # One side of that rectangle lies along a line through two of the corners.
    lines = torch.cat([quads.roll(1, 1) - quads, quads[:, 2:] - quads[:, :2]], dim=1)
    angles = lines[..., 1].atan2(lines[..., 0])
    cos, sin = angles.cos(), angles.sin()
    turns = torch.stack([cos, -sin, sin, cos], dim=2).unflatten(2, (2, 2))  # (N, 6, 2, 2)
    low, high = (quads[:, None] @ turns).aminmax(dim=2)
    (left, top), (right, bottom) = low.unbind(dim=2), high.unbind(dim=2)
    corners = torch.stack([left, top, right, top, right, bottom, left, bottom], dim=2)
    rectangles = corners.unflatten(2, (4, 2)) @ turns.mT
    least = ((right - left) * (bottom - top)).argmin(dim=1)[:, None, None, None]
    return quads.where(is_convex(quads)[:, None, None], rectangles.take_along_dim(least, 1)[:, 0])

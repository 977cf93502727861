"""The losses of Eq. 1 and 2, and the lite config's additions to them."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from ...families.cascade.maps import LOG_HEIGHT, PROBABILITY, STRIDE


def likelihood_loss(logits: Tensor, shares: Tensor, weights: Tensor | None = None) -> Tensor:
    """The mean negative log-likelihood of all cells."""
    return F.binary_cross_entropy_with_logits(logits.float(), shares, weights)


def map_losses(
    name: str, maps: Tensor, targets: Sequence[Tensor], dice_weight: float
) -> dict[str, Tensor]:
    """Of (B, C, H, W) maps from the block FCN or TL-CNN."""
    shares, heights, weights = targets
    logits = maps[:, PROBABILITY].float()
    loss = likelihood_loss(logits, shares, weights)
    if dice_weight:
        found = logits.sigmoid()
        error = (weights * (found - shares).square()).sum()
        loss = loss + dice_weight * error / ((weights * (found**2 + shares**2)).sum() + 1)
    losses = {f"loss_{name}": loss}
    if maps.shape[1] > LOG_HEIGHT:
        known = weights * shares * ~heights.isnan()
        errors = F.smooth_l1_loss(
            maps[:, LOG_HEIGHT].float(), heights.nan_to_num(), reduction="none", beta=0.2
        )
        losses[f"loss_{name}_height"] = 0.5 * (known * errors).sum() / (known.sum() + 1)
    return losses


def instance_losses(
    maps: Tensor, crops: Tensor, targets: Sequence[Tensor], quality_ramp: Sequence[float]
) -> dict[str, Tensor]:
    """Of IA-CNN's (B, C, H, W) maps for (B, 4 H, 4 W, 4) crops."""
    shares, areas = targets
    logits = maps[:, PROBABILITY].float()
    if not quality_ramp:
        return {"loss_instances": likelihood_loss(logits, shares)}
    # The quality rejects a false line. A mask that had to would shrink on every doubtful word.
    weights = torch.where(areas > 0, 1.0, 0.1)[:, None, None]
    found = (logits.detach() > 0).float()
    shared = (found * shares).sum(dim=(1, 2))
    ious = shared / (found.sum(dim=(1, 2)) + areas - shared).clamp(min=1)
    low, high = quality_ramp
    quality = ((ious - low) / (high - low)).clamp(0, 1)[:, None, None].expand_as(found)
    asked = torch.maximum(found, F.avg_pool2d(crops[..., 3].float() / 255, STRIDE))
    asked = asked / (asked.mean(dim=(1, 2), keepdim=True) + 1e-3)
    return {
        "loss_instances": 3 * likelihood_loss(logits, shares, weights),
        "loss_quality": likelihood_loss(maps[:, 1], quality, asked),
    }


def per_scale_loss(per_scale: Sequence[Tensor], targets: Sequence[Tensor]) -> Tensor:
    """The sum in Eq. 1 before its weights: each scale's own prediction, at its own size."""
    shares, _, weights = targets
    losses = []
    for logits in per_scale:
        step = shares.shape[-1] // logits.shape[-1]
        reduced = (F.avg_pool2d(cells[:, None], step) for cells in (shares, weights))
        losses.append(likelihood_loss(logits, *reduced))
    return torch.stack(losses).sum()

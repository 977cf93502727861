"""Stopping a run whose loss has diverged, before the optimiser spoils its weights."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

Batch = list[dict[str, Any]]


def finite_losses(
    losses_of: Callable[[Batch], dict[str, Tensor]], batch: Batch
) -> dict[str, Tensor]:
    try:
        losses = losses_of(batch)
        if not torch.stack(list(losses.values())).isfinite().all():
            raise FloatingPointError("The loss is infinite or NaN: training has diverged.")
    except FloatingPointError as error:
        names = ", ".join(str(picture.get("file_name")) for picture in batch)
        raise FloatingPointError(f"{error} The batch held {names}") from error
    return losses

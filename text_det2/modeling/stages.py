"""`Stages`: a family's stages, computed by a PyTorch model."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import torch
from detectron2.config import CfgNode
from torch import Tensor, nn

from ..families import Family, Runner, Stage

STAGES: dict[str, type["Stages"]] = {}


class Stages(nn.Module):
    """Detection runs `forward`, and the export traces it. Subclassing registers it.

    Args:
        model, family: the networks, and the options that go with them.
        size_multiple: a picture's sides are padded to a multiple of this.
    """

    family_type: ClassVar[type[Family]]

    def __init_subclass__(cls) -> None:
        STAGES[cls.family_type.name] = cls

    def __init__(self, model: nn.Module, family: Family, size_multiple: int) -> None:
        super().__init__()
        self.model, self.family, self.size_multiple = model, family, size_multiple

    @classmethod
    def of(cls, cfg: CfgNode, model: nn.Module) -> Self | None:
        """The stages of the model that `cfg` built, or None if it lacks this family's parts."""
        raise NotImplementedError

    def forward(self, stage: str, *inputs: Tensor) -> Sequence[Tensor]:
        """The outputs of one of the family's stages."""
        raise NotImplementedError


def stages_of(cfg: CfgNode, model: nn.Module) -> Stages | None:
    """Those of MODEL.FAMILY if the model has its parts, or else of a family whose parts it has."""
    names = sorted(STAGES, key=lambda name: name != cfg.MODEL.FAMILY)
    return next(filter(None, (STAGES[name].of(cfg, model) for name in names)), None)


def to_arrays(stage: Stage, outputs: Sequence[Tensor]) -> list[Any]:
    """A stage's outputs as arrays. Features stay tensors, on their device."""
    pairs = zip(stage.outputs, outputs, strict=True)
    return [x if array.is_feature else x.contiguous().cpu().numpy() for array, x in pairs]


def array_runner(family: Family, forward: Callable[..., Any], device: torch.device) -> Runner:
    """`forward`, from arrays to arrays."""
    stages = family.stages

    @torch.no_grad()
    def run(stage: str, *inputs: Any) -> list[Any]:
        tensors = [
            value if array.is_feature else torch.tensor(np.asarray(value, array.dtype)).to(device)
            for array, value in zip(stages[stage].inputs, inputs, strict=True)
        ]
        return to_arrays(stages[stage], forward(stage, *tensors))

    return run

"""What the families' meta-architectures have in common."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from detectron2.config import CfgNode
from detectron2.structures import Instances
from torch import nn

from ..geometry.finish import finish
from ..geometry.instance import TextInstance
from .instances import to_instances
from .weights import check_fit


def file_names(samples: Sequence[dict[str, Any]]) -> list[str]:
    return [str(sample.get("file_name")) for sample in samples]


class TextModel(nn.Module):
    """A subclass has a `device`, and gives the `losses` and the `inference` of a batch."""

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        return {"full_masks": cfg.TEST.FULL_MASKS, "channels_last": cfg.MODEL.CHANNELS_LAST}

    @classmethod
    def collator(cls, cfg: CfgNode, turn: str | None = None) -> Callable[[list[Any]], Any] | None:
        """What a loader's workers make of a list of samples: a named tuple with `file_names`.

        `losses` takes that or the list, which is all that Detectron2's own loader gives.
        """
        return None

    def set_up(self, full_masks: bool, channels_last: bool) -> None:
        """Called once the model has all its layers."""
        self.full_masks = full_masks
        self.memory_format = torch.channels_last if channels_last else torch.contiguous_format
        self.to(memory_format=self.memory_format)

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        # Detectron2's checkpointer only warns of weights that do not fit.
        check_fit(self, state_dict)
        return super().load_state_dict(state_dict, *args, **kwargs)

    def forward(self, batched_inputs: Any) -> Any:
        if not self.training:
            return self.inference(batched_inputs)
        try:  # a diverged run stops here, before the optimiser spoils its weights
            losses = self.losses(batched_inputs)
            if not torch.stack(list(losses.values())).isfinite().all():
                raise FloatingPointError("The loss is infinite or NaN: training has diverged.")
        except FloatingPointError as error:
            is_list = isinstance(batched_inputs, list)
            names = file_names(batched_inputs) if is_list else batched_inputs.file_names
            raise FloatingPointError(f"{error} The batch held {', '.join(names)}") from error
        return losses

    def output(self, words: Sequence[TextInstance], record: dict[str, Any]) -> dict[str, Instances]:
        """Words in a record's image, at its stated size. Detectron2 would rescale boxes alone."""
        seen = record["image"].shape[1:]
        height, width = record.get("height", seen[0]), record.get("width", seen[1])
        scale = np.array([width / seen[1], height / seen[0]])
        finished = finish([word.moved(scale) for word in words], width, height)
        return {"instances": to_instances(finished, (height, width), self.device, self.full_masks)}

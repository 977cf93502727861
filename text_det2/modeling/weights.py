"""Whether a checkpoint fits a model."""

from collections.abc import Collection

from torch import nn

from ..errors import InputError

TRUNK = "backbone.bottom_up."
_HEADS = ("proposal_generator.", "roi_heads.")


def check_fit(model: nn.Module, names: Collection[str]) -> None:
    """Refuse a checkpoint, given by its weights' `names`, that would leave random weights.

    Detectron2 removes weights of the wrong shape before loading, so they count as missing.
    A model about to train may take a whole trunk alone, such as Detectron2's ImageNet ResNets.
    """
    missing = [
        name
        for name in model.state_dict()
        if name not in names and not name.endswith("num_batches_tracked")
    ]
    trunk_alone = not any(name.startswith(_HEADS) for name in names)
    if model.training and trunk_alone and hasattr(model, "backbone"):
        missing = [name for name in missing if name.startswith(TRUNK)]
    if missing:
        raise InputError(
            f"The weights do not fit the model: {len(missing)} of its tensors are absent or have "
            f"another shape, such as {missing[0]}. Use the config that they were trained with."
        )

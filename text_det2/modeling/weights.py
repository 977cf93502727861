"""Whether a checkpoint fits a model."""

from collections.abc import Collection

from torch import nn

from ..errors import InputError

TRUNK = "backbone.bottom_up."
_HEADS = ("proposal_generator.", "roi_heads.")
TEXT_MAP = "roi_heads.text_map."
_ADDITIONS = (TEXT_MAP, "roi_heads.refiner.")


def check_fit(model: nn.Module, names: Collection[str]) -> None:
    """Refuse a checkpoint, given by its weights' `names`, that would leave random weights.

    Detectron2 removes weights of the wrong shape before loading, so they count as missing.
    A model about to train may take a whole trunk alone, such as Detectron2's ImageNet ResNets.
    It may also gain a text map or a refiner that the checkpoint wholly lacks.
    """
    counters = {name for name in model.state_dict() if name.endswith("num_batches_tracked")}
    names = set(names) - counters
    missing = [name for name in model.state_dict() if name not in names and name not in counters]
    trunk_alone = not any(name.startswith(_HEADS) for name in names)
    if model.training and trunk_alone and hasattr(model, "backbone"):
        missing = [name for name in missing if name.startswith(TRUNK)]
    for part in _ADDITIONS if model.training else ():
        if not any(name.startswith(part) for name in names):
            missing = [name for name in missing if not name.startswith(part)]
    if missing:
        raise InputError(
            f"The weights do not fit the model: {len(missing)} of its tensors are absent or have "
            f"another shape, such as {missing[0]}. Use the config that they were trained with."
        )

"""The shipped models, and every config by its path under `configs/`."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..errors import InputError, require_training_stack

if TYPE_CHECKING:
    from detectron2.config import CfgNode
    from torch import nn

_HERE = Path(__file__).parent


class ShippedModel(NamedTuple):
    config: str
    summary: str


MODELS = {
    "pan": ShippedModel(
        "General/pan_rcnn_lite.yaml", "Mask R-CNN with a Pyramid Attention Network, MobileNetV4"
    ),
    "cascade": ShippedModel(
        "General/cascade_lite.yaml", "Multi-scale FCN with cascaded instance segmentation"
    ),
}
DEFAULT_MODEL = "pan"


def model_folder(name: str) -> Path:
    """Where a shipped model's checkpoint and exported stages are."""
    return _HERE / name


def get_config_file(config_path: str) -> str:
    """
    Args:
        config_path: under `configs/`, such as `General/pan_rcnn_lite.yaml`.

    Returns:
        The path of its file.
    """
    # A built package has its own copy of the configs, and a checkout has them at the top.
    root = _HERE / "configs" if (_HERE / "configs").is_dir() else _HERE.parents[1] / "configs"
    if not (root / config_path).is_file():
        known = sorted(path.relative_to(root).as_posix() for path in root.glob("*/[a-z]*.yaml"))
        raise InputError(f"There is no config {config_path}. There are: {', '.join(known)}")
    return str(root / config_path)


def get_checkpoint_url(config_path: str) -> str:
    """
    Args:
        config_path: that of a shipped model, such as `General/pan_rcnn_lite.yaml`.

    Returns:
        Its trained weights. They ship with the package, so this is a local path.
    """
    for name, model in MODELS.items():
        if Path(model.config) == Path(config_path):
            return str(model_folder(name) / "model.pth")
    trained = ", ".join(model.config for model in MODELS.values())
    raise InputError(f"{config_path} has no trained weights. These have: {trained}")


def get_config(config_path: str, trained: bool = False) -> "CfgNode":
    """
    Args:
        config_path: under `configs/`, such as `General/pan_rcnn_lite.yaml`.
        trained: whether to start from its trained weights, and not from ImageNet's.

    Returns:
        The config, which may still be changed.
    """
    require_training_stack()
    from ..engine.configuration import load_config

    cfg = load_config(get_config_file(config_path))
    if trained:
        cfg.MODEL.WEIGHTS = get_checkpoint_url(config_path)
    return cfg


def get(config_path: str, trained: bool = False, device: str | None = None) -> "nn.Module":
    """
    Args:
        config_path, trained: as for `get_config`.
        device: by default CUDA, if there is a device for it.

    Returns:
        The model, in training mode as Detectron2's own zoo gives it.
    """
    cfg = get_config(config_path, trained)
    from detectron2.modeling import build_model

    from ..engine.backend import load_trained

    cfg.MODEL.DEVICE = device or cfg.MODEL.DEVICE
    return load_trained(cfg).train() if trained else build_model(cfg)


def trained_config(model: str | Path) -> "CfgNode":
    """The config, with weights, of a shipped model or a run folder."""
    if model in MODELS:
        return get_config(MODELS[str(model)].config, trained=True)
    from ..engine.backend import run_config

    return run_config(Path(model))

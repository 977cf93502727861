"""Reading a config safely, with mistakes turned into messages."""

import difflib
from collections.abc import Sequence
from pathlib import Path

from detectron2 import modeling
from detectron2.config import CfgNode, get_cfg
from detectron2.utils.file_io import PathManager

from ..config.defaults import add_text_config, all_keys, check_values, value_of
from ..errors import InputError
from ..modeling.stages import STAGES

# iopath's telemetry is a stub that prints a traceback on the first file opened.
PathManager.set_logging(False)


def load_config(path: str | Path, overrides: Sequence[str] = ()) -> CfgNode:
    """Detectron2's defaults and ours, then the file, then pairs of a key and a value."""
    cfg = get_cfg()
    add_text_config(cfg)
    known = list(all_keys(cfg))

    def unknown(key: str) -> str:
        close = difflib.get_close_matches(key, known, n=1)
        return f"there is no config key {key}." + (f" Did you mean {close[0]}?" if close else "")

    if not Path(path).is_file():
        raise InputError(f"{path}: no such config file")
    try:
        cfg.merge_from_file(str(path), allow_unsafe=False)
    except KeyError as error:
        raise InputError(f"{path}: {unknown(error.args[0].split()[-1])}") from error
    except Exception as error:  # YAML and yacs have no one kind of error for a faulty file
        raise InputError(f"{path}: {error}") from error

    if len(overrides) % 2:
        raise InputError(f"Overrides come in pairs of a key and a value: {' '.join(overrides)}")
    for key, value in zip(overrides[::2], overrides[1::2], strict=True):
        if key not in known:
            raise InputError(f"On the command line: {unknown(key)}")
        # yacs refuses `0` where it expects `0.0`.
        needs_float = isinstance(value_of(cfg, key), float) and value.isdigit()
        try:
            cfg.merge_from_list([key, float(value) if needs_float else value])
        except ValueError as error:
            raise InputError(str(error)) from error

    check_values(cfg)
    return cfg


def check_registered(cfg: CfgNode) -> None:
    registries = {
        "MODEL.META_ARCHITECTURE": modeling.META_ARCH_REGISTRY,
        "MODEL.BACKBONE.NAME": modeling.BACKBONE_REGISTRY,
        "MODEL.ROI_HEADS.NAME": modeling.ROI_HEADS_REGISTRY,
        "MODEL.FAMILY": {"", *STAGES},
    }
    for key, registry in registries.items():
        if (name := value_of(cfg, key)) not in registry:
            raise InputError(
                f"{key} is {name!r}, which is not registered. "
                "If it is your own, name its module with --import."
            )

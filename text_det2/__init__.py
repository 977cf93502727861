"""Finds text of any orientation or curve in pictures.

Names load on first use, so importing the package is quick and needs no PyTorch. Asking for a
plugin name imports Detectron2 and fills its registries.
"""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import model_zoo
from .errors import InputError

if TYPE_CHECKING:
    from .geometry.instance import TextInstance as TextInstance
    from .plugin import *  # noqa: F403
    from .reading.reader import TextReader as TextReader
    from .runtime.detector import TextDetector as TextDetector
    from .runtime.result import TextResult as TextResult

# Nothing may report anywhere. Both libraries read these as they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # timm fetches ImageNet weights through it
if _onnxruntime := sys.modules.get("onnxruntime"):
    _onnxruntime.disable_telemetry_events()

_HOMES = {
    "TextDetector": ".runtime.detector",
    "TextEvaluator": ".plugin",
    "TextInstance": ".geometry.instance",
    "TextMapper": ".plugin",
    "TextReader": ".reading.reader",
    "TextResult": ".runtime.result",
    "TextTrainer": ".plugin",
    "add_text_config": ".plugin",
    "register_synthetic": ".plugin",
    "register_text_dataset": ".plugin",
}
__all__ = [*_HOMES, "InputError", "model_zoo"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)

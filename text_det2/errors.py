"""Errors that the commands show as a message, without a traceback."""

import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec

# OpenCV, ONNX Runtime and PyTorch have no class for this, only these words.
_FAILED_ALLOCATION = re.compile(
    r"bad.alloc|(failed to|can't|cannot) allocate|out of memory", re.IGNORECASE
)
_FIRST_UNUSABLE_TORCH = (2, 16)  # it has no torch.jit.script, which Detectron2's import calls


class InputError(ValueError):
    """Something the user supplied is missing or wrong. The message names it and says why."""


class MissingPackageError(ImportError):
    """The job needs packages that a plain install lacks. The message says how to get them."""


@contextmanager
def reporting_exhaustion(name: str) -> Iterator[None]:
    """Turn a lack of memory into an InputError, so that one picture cannot end a batch."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, MemoryError) or _FAILED_ALLOCATION.search(str(error)):
            raise InputError(f"{name}: there is not enough memory for it") from error
        raise


def require_training_stack() -> None:
    """Stop, saying what to install, unless PyTorch, Detectron2 and timm are here and agree."""
    missing = [name for name in ("torch", "detectron2", "timm") if find_spec(name) is None]
    if missing:
        raise MissingPackageError(
            f"Training, exporting and opening a run folder need {', '.join(missing)}. "
            "In a clone of text_det2, `make env` installs everything into .conda/. By hand: "
            "`conda install -c conda-forge 'python>=3.13' detectron2`, then "
            "`pip install '.[train]'` in the clone."
        )
    if not sys.warnoptions:  # what these libraries tell each other is nothing that users can mend
        libraries = r"(detectron2|fvcore|iopath|timm|torch|torchvision)(\.|$)"
        warnings.filterwarnings("ignore", category=FutureWarning, module=libraries)
    version = str(import_module("torch").__version__)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) >= _FIRST_UNUSABLE_TORCH:
        raise MissingPackageError(
            f"Detectron2 cannot be imported with PyTorch {version}. Run "
            "`pip install 'torch<2.16' torchvision`, and build Detectron2 again."
        )


def hide_future_warnings() -> None:
    """For a command and its worker processes, unless -W or PYTHONWARNINGS asks for warnings."""
    if not sys.warnoptions:
        warnings.simplefilter("ignore", FutureWarning)
        os.environ["PYTHONWARNINGS"] = "ignore::FutureWarning"

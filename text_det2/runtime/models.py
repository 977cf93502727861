"""From what a user calls a model to a backend that runs it."""

import re
from contextlib import suppress
from pathlib import Path

from ..errors import InputError, MissingPackageError, require_training_stack
from ..families.backend import Backend
from ..families.manifest import is_run_folder
from ..model_zoo import MODELS, model_folder, trained_config
from .onnx_backend import first_stages, open_export
from .sessions import CudaError, has_cuda


def located(model: str | Path) -> str | Path:
    """A shipped model's name, or a folder's absolute path."""
    return model if model in MODELS else Path(model).absolute()


def open_model(model: str | Path, device: str | None, threads: int) -> Backend:
    """A shipped model by name, an exported folder, or a training run's folder."""
    if device is not None and not re.fullmatch(r"cpu|cuda(:\d+)?", device):
        raise InputError(f"The device must be cpu, cuda or cuda:N, not {device!r}.")
    is_shipped = model in MODELS
    folder = model_folder(str(model)) if is_shipped else Path(model)
    if is_run_folder(folder):
        return _open_with_detectron2(model, device, threads)
    if not any(map(Path.is_file, first_stages(folder))):
        wanted = ", ".join(["config.yaml", *(path.name for path in first_stages(folder))])
        problem = f"has none of {wanted}" if folder.is_dir() else "is no folder"
        raise InputError(
            f"{model} {problem}. A model is one of {', '.join(MODELS)}, "
            "the OUTPUT_DIR of a training run, or an exported folder. "
            "For a family of your own, add --import."
        )
    if device is None and has_cuda():
        with suppress(CudaError):  # onnxruntime-gpu is also installed where there is no GPU
            return open_export(folder, "cuda", threads)
    device = device or "cpu"
    if device == "cpu" or has_cuda():
        return open_export(folder, device, threads)
    advice = "To use a GPU, replace the package onnxruntime with onnxruntime-gpu."
    if not is_shipped:
        raise MissingPackageError(advice)
    try:
        return _open_with_detectron2(model, device, threads)
    except MissingPackageError as error:
        raise MissingPackageError(advice) from error


def _open_with_detectron2(model: str | Path, device: str | None, threads: int) -> Backend:
    require_training_stack()
    from ..engine.backend import open_checkpoint

    return open_checkpoint(trained_config(model), device, threads)

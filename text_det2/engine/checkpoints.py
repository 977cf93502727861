"""Checkpoints that load completely or not at all."""

import pickle
from pathlib import Path
from typing import Any

import torch
from detectron2.checkpoint import DetectionCheckpointer

from ..errors import InputError
from ..modeling.weights import check_fit


class StrictCheckpointer(DetectionCheckpointer):
    """Stops where Detectron2's warns, and never leaves a half-written file."""

    def load(self, path: str, *args: Any, **kwargs: Any) -> dict[str, Any]:
        if path and "://" not in path and not Path(path).is_file():
            raise InputError(f"{path}: no such checkpoint")
        try:
            return super().load(path, *args, **kwargs)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    def _load_file(self, filename: str) -> dict[str, Any]:
        try:
            if filename.endswith(".pkl"):
                return super()._load_file(filename)
            loaded = torch.load(filename, map_location="cpu", weights_only=True)
            return loaded if "model" in loaded else {"model": loaded}
        except (pickle.UnpicklingError, EOFError, RuntimeError, OSError, LookupError) as error:
            raise InputError("not a checkpoint of plain tensors, or a damaged one") from error

    def _load_model(self, checkpoint: dict[str, Any]) -> Any:
        incompatible = super()._load_model(checkpoint)
        names = set(self.model.state_dict())
        names -= {*incompatible.missing_keys, *(name for name, *_ in incompatible.incorrect_shapes)}
        check_fit(self.model, names)
        return incompatible

    def save(self, name: str, **kwargs: Any) -> None:
        if not self.save_dir or not self.save_to_disk:
            return
        state = {key: part.state_dict() for key, part in self.checkpointables.items()}
        folder = Path(self.save_dir)
        unfinished = folder / "checkpoint.unfinished"
        self.logger.info(f"Saving checkpoint to {folder / name}.pth")
        torch.save({"model": self.model.state_dict(), **state, **kwargs}, unfinished)
        unfinished.replace(folder / f"{name}.pth")
        unfinished.write_text(f"{name}.pth", encoding="utf-8")
        unfinished.replace(folder / "last_checkpoint")

"""Checkpoints that load completely or not at all."""

import io
import pickle
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from detectron2.checkpoint import DetectionCheckpointer

from .. import atomic
from ..errors import InputError
from ..modeling.weights import check_fit

# All that the .pkl files of Detectron2's zoo are made of.
_PLAIN_DATA = {
    *(
        f"numpy.{core}.multiarray.{name}"
        for core in ("core", "_core")
        for name in ("_reconstruct", "scalar")
    ),
    *(f"numpy.{core}.numeric._frombuffer" for core in ("core", "_core")),
    *("numpy.ndarray", "numpy.dtype", "collections.OrderedDict", "_codecs.encode"),
}


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" not in _PLAIN_DATA:
            raise pickle.UnpicklingError(f"{module}.{name} is not plain data")
        return super().find_class(module, name)


@contextmanager
def _reporting_damage(path: str | Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # unpickling damaged bytes can raise any kind
        raise InputError(f"{path}: not a checkpoint of plain tensors, or a damaged one") from error


def read_checkpoint(path: str | Path) -> dict[str, Any]:
    """A .pth file's contents. No code in it is run."""
    with _reporting_damage(path):
        if tarfile.is_tarfile(path):  # before 2.6, PyTorch unpickles this old form unsafely
            raise ValueError
        loaded = torch.load(path, map_location="cpu", weights_only=True)
        return dict(loaded) if "model" in loaded else {"model": loaded}


def write_checkpoint(state: dict[str, Any], path: Path) -> None:
    contents = io.BytesIO()  # writing for itself, PyTorch hides a full disk behind its own error
    torch.save(state, contents)
    atomic.write_file(path, contents.getvalue())


class StrictCheckpointer(DetectionCheckpointer):
    """Stops where Detectron2's warns, and never leaves a half-written file."""

    def load(self, path: str, *args: Any, **kwargs: Any) -> dict[str, Any]:
        if path and "://" not in path and not Path(path).is_file():
            raise InputError(f"{path}: no such checkpoint")
        self._path = path
        return super().load(path, *args, **kwargs)

    def _load_file(self, filename: str) -> dict[str, Any]:
        if not filename.endswith(".pkl"):
            return read_checkpoint(filename)
        with _reporting_damage(filename), Path(filename).open("rb") as file:
            _PlainUnpickler(file, encoding="latin1").load()  # Detectron2 would unpickle anything
            return super()._load_file(filename)

    def _load_model(self, checkpoint: dict[str, Any]) -> Any:
        try:
            incompatible = super()._load_model(checkpoint)
            unset = {*incompatible.missing_keys, *(n for n, *_ in incompatible.incorrect_shapes)}
            check_fit(self.model, set(self.model.state_dict()) - unset)
        except InputError as error:
            raise InputError(f"{self._path}: {error}") from error
        return incompatible

    def save(self, name: str, **kwargs: Any) -> None:
        if not self.save_dir or not self.save_to_disk:
            return
        state = {key: part.state_dict() for key, part in self.checkpointables.items()}
        folder = Path(self.save_dir)
        self.logger.info(f"Saving checkpoint to {folder / name}.pth")
        write_checkpoint(
            {"model": self.model.state_dict(), **state, **kwargs}, folder / f"{name}.pth"
        )
        atomic.write_file(folder / "last_checkpoint", f"{name}.pth".encode())

"""The folder that `detect --output` fills."""

from pathlib import Path

import numpy as np
from PIL import Image

from ..errors import InputError
from .inputs import OUTPUT_MARKER, Input


class PictureFolder:
    """A folder of drawings or of crops. It is ours alone, so no user's picture is overwritten."""

    def __init__(self, folder: Path, inputs: list[Input]) -> None:
        self.folder = folder
        if folder.is_dir() and any(folder.iterdir()):
            if not (folder / OUTPUT_MARKER).exists():
                raise InputError(f"{folder} already holds other files. Choose another --output.")
            resolved = folder.resolve()
            if any(own.page.path.resolve().is_relative_to(resolved) for own in inputs):
                raise InputError(f"{folder} holds some of the input. Choose another --output.")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / OUTPUT_MARKER).touch()

    def save(self, name: str, image: np.ndarray) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(path, quality=90, compress_level=1)
        return path

    def save_crops(self, stem: str, crops: list[np.ndarray]) -> list[Path]:
        for stale in (self.folder / stem).glob("[0-9]*.png"):  # of an earlier run that found more
            stale.unlink()
        return [self.save(f"{stem}/{number:04}.png", crop) for number, crop in enumerate(crops)]

"""The folder that `detect --output` fills."""

import hashlib
import json
from pathlib import Path

import numpy as np
from PIL import Image

from ..errors import InputError
from ..file_names import OUTPUT_MARKER, walk
from .inputs import Input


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


class LabelFolder:
    """A folder of results in a label format. People correct such files, so none of theirs goes."""

    def __init__(self, output: Path, format: str) -> None:
        self.folder, self.format = output / format, format
        # Beside the folder, since a scorer refuses a submission with any other file in it.
        self._record = output / f".{format}_checksums.json"
        self._own_files()

    def replace_with(self, detections: Path) -> None:
        from ..formats import read_labels, write_labels

        records = read_labels(detections)
        for name in self._own_files():
            (self.folder / name).unlink()
        write_labels(records, self.format, self.folder)
        self._record.write_text(json.dumps(self._checksums()))

    def _checksums(self) -> dict[str, str]:
        names = walk(self.folder) if self.folder.exists() else ()
        return {n: hashlib.sha256((self.folder / n).read_bytes()).hexdigest() for n in names}

    def _own_files(self) -> list[str]:
        written = json.loads(self._record.read_text()) if self._record.exists() else {}
        present = self._checksums()
        for name, checksum in present.items():
            if written.get(name) != checksum:
                raise InputError(
                    f"{self.folder / name} is not as `detect` left it, and would be lost. "
                    "Move it, or choose another --output."
                )
        return list(present)

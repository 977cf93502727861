"""The folder that `detect --output` or `read --output` fills."""

import hashlib
import io
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from .. import atomic
from ..errors import InputError
from ..pictures.names import OUTPUT_MARKER, walk

_LONGEST_JPEG = 65_500  # pixels a side


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _read_record(path: Path) -> dict[str, str]:
    """The checksum of each file that an earlier run wrote. A damaged record vouches for none."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return {}


def encode(image: np.ndarray, format: str, **options: int) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(image).save(buffer, format, **options)
    return buffer.getvalue()


class Detections:
    """detections.jsonl. Lines gather in a partial file, and replace the earlier ones at the end."""

    def __init__(self, output: Path) -> None:
        self.path = output / "detections.jsonl"
        self.partial = output / "detections.partial.jsonl"
        self.count = 0

    def add(self, line: str) -> None:
        if not self.count:
            atomic.write_file(self.partial, line.encode())
        else:
            atomic.append(self.partial, line.encode())
        self.count += 1

    def finish(self) -> None:
        with self.partial.open("rb") as lines, atomic.open_file(self.path) as stream:
            shutil.copyfileobj(lines, stream)
        self.partial.unlink()


class PictureFolder:
    """A folder of drawings or of crops. It is ours alone, so no user's picture is overwritten."""

    def __init__(self, folder: Path, inputs: Iterable[Path]) -> None:
        self.folder = folder
        if folder.is_dir() and any(folder.iterdir()):
            if not (folder / OUTPUT_MARKER).exists():
                raise InputError(f"{folder} already holds other files. Choose another --output.")
            resolved = folder.resolve()
            if any(path.resolve().is_relative_to(resolved) for path in inputs):
                raise InputError(f"{folder} holds some of the input. Choose another --output.")

    def _write(self, files: dict[Path, bytes], remove: Iterable[Path] = ()) -> None:
        if not (marker := self.folder / OUTPUT_MARKER).exists():
            with atomic.reporting_failure(self.folder):
                self.folder.mkdir(parents=True, exist_ok=True)
                marker.touch()
        atomic.write_files(files, remove)

    def save_drawing(self, stem: str, image: np.ndarray) -> None:
        if max(image.shape) > _LONGEST_JPEG:
            self._write({self.folder / f"{stem}.png": encode(image, "PNG", compress_level=1)})
        else:  # colour at half the resolution would smear thin outlines over the text
            data = encode(image, "JPEG", quality=90, subsampling=0)
            self._write({self.folder / f"{stem}.jpg": data})

    def save_crops(self, stem: str, crops: list[np.ndarray]) -> list[Path]:
        """Also delete an earlier run's further crops, if they are still as it left them."""
        folder, record = self.folder / stem, self.folder / ".checksums" / f"{stem}.json"
        files = {
            folder / f"{number:04}.png": encode(crop, "PNG", compress_level=1)
            for number, crop in enumerate(crops)
        }
        checksums = {path.name: _checksum(data) for path, data in files.items()}
        with atomic.reporting_failure(folder):
            recorded = _read_record(record)
            intact = {
                path
                for path in folder.glob("*.png")
                if path.name in recorded and recorded[path.name] == _checksum(path.read_bytes())
            }
        unchanged = {path for path in intact if checksums.get(path.name) == recorded[path.name]}
        changes = {path: data for path, data in files.items() if path not in unchanged}
        self._write(changes | {record: json.dumps(checksums).encode()}, intact - files.keys())
        return list(files)


class LabelFolder:
    """A folder of results in a label format. People correct such files, so none of theirs goes."""

    def __init__(self, output: Path, format: str) -> None:
        self.folder, self.format = output / format, format
        # Beside the folder, since a scorer refuses a submission with any other file in it.
        self._record = output / f".{format}_checksums.json"
        self._planned = output / f".{format}_checksums.planned.json"
        self._our_files()

    def replace_with(self, detections: Path) -> None:
        from ..formats import read_labels
        from ..formats.pre_labels import EDITOR_FORMATS, confidence
        from ..formats.writing import label_files

        records = read_labels(detections)
        _, makers = label_files(records, self.format, self.folder)
        with self.replacing() as write:
            for path, make in makers.items():
                write(path.relative_to(self.folder).as_posix(), make())
        if self.format in EDITOR_FORMATS and len(records) > 1:
            names = [record.name_with_page() for record in sorted(records, key=confidence)]
            listing = detections.with_name("least_sure.txt")
            atomic.write_file(listing, os.fsencode("".join(f"{name}\n" for name in names)))
            print(f"Label these first: {', '.join(names[:3])}. See {listing}", file=sys.stderr)

    @contextmanager
    def replacing(self) -> Iterator[Callable[[str, bytes], None]]:
        """What writes a file by its name. Any that are written replace the old ones at the end."""
        checksums: dict[str, str] = {}

        def write(name: str, data: bytes) -> None:
            transaction.write(self.folder / name, data)
            checksums[name] = _checksum(data)

        with atomic.Transaction() as transaction:
            yield write
            if not checksums:
                return
            present = self._our_files()
            for name in present:
                transaction.remove(self.folder / name)
            transaction.write(self._record, record := json.dumps(checksums).encode())
            # If the process is killed among the renames, each file is in one of these records.
            atomic.write_files({self._record: json.dumps(present).encode(), self._planned: record})
        self._planned.unlink()

    def _our_files(self) -> dict[str, str]:
        """The checksum of each file in the folder. Raises if one is not as a run left it."""
        records = _read_record(self._record), _read_record(self._planned)
        names = walk(self.folder) if self.folder.exists() else ()
        present = {name: _checksum((self.folder / name).read_bytes()) for name in names}
        for name, checksum in present.items():
            if all(record.get(name) != checksum for record in records):
                raise InputError(
                    f"{self.folder / name} is not as the last run left it, and would be lost. "
                    "Move it, or choose another --output."
                )
        return present

"""The run of `redact` over its inputs, and the folder that it fills."""

import hashlib
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

import numpy as np
from PIL import Image

from .. import atomic
from ..errors import InputError
from ..pictures import open_document
from ..pictures.inputs import Input, Stems
from ..pictures.names import OUTPUT_MARKER
from ..pictures.rewriting import MAX_ANIMATION_PIXELS, OPTIONS, write_pages
from ..reading.redaction import Redactor
from .batch import Failures, find_inputs
from .progress import Bar, progress_bar


def redact_files(redactor: Redactor, paths: Sequence[Path], output: Path, with_masks: bool) -> int:
    """Gives the number of failures. A file is written only if every one of its pages was filled."""
    failures = Failures()
    inputs = find_inputs(paths, failures)
    folder, saved = _Folder(output, [path for path, _ in inputs]), 0
    with progress_bar("Redacting", len(inputs)) as bar:
        for file in inputs:
            with failures.going_on(str(file.path)), atomic.Transaction() as transaction:
                _redact_file(redactor, file, folder, transaction, with_masks, bar)
                saved += 1
    if saved:
        print(f"Saved in {output}. Look at each copy before you share it.", file=sys.stderr)
    return failures.count


def _redact_file(
    redactor: Redactor,
    file: Input,
    folder: "_Folder",
    transaction: atomic.Transaction,
    with_masks: bool,
    bar: Bar,
) -> None:
    path, stem = file
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: redact needs a file, since the copy takes its name")
    with open_document(path) as document:
        if document.is_video:
            raise InputError(f"{path}: redact takes no videos, only pictures and PDFs")
        count, (width, height, _), format = document.page_count, document.header(0), document.format
        if document.is_animation and count > 1 and count * width * height > MAX_ANIMATION_PIXELS:
            limit = f"{MAX_ANIMATION_PIXELS // 10**6} megapixels"
            raise InputError(f"{path}: its frames together pass the limit of {limit}")
        playback = document.playback()
    format, suffix = (format, path.suffix) if format in OPTIONS else ("PNG", f"{path.suffix}.png")
    target = folder.claim(stem, suffix)
    bar.extend(count - 1)

    def pages() -> Iterator[np.ndarray]:
        for _, found in results:
            if isinstance(found, InputError):
                raise InputError(f"{found}. No copy was written.")
            mask = redactor(found)
            if with_masks:
                name = f"masks/{stem}_page{found.page}" if count > 1 else f"masks/{stem}"
                with folder.writing(transaction, folder.claim(name, ".png")) as stream:
                    Image.fromarray(mask.view(np.uint8) * 255).save(stream, "PNG")
            yield found.image * ~mask[..., None]
            bar()

    with (
        closing(redactor.detector.map_pages([path])) as results,
        folder.writing(transaction, target) as stream,
    ):
        write_pages(stream, format, pages(), **playback)


class _Folder:
    """It replaces only what an earlier run wrote, and knows that by its checksum."""

    def __init__(self, path: Path, inputs: list[Path]) -> None:
        self._path = path.resolve()  # or new/../a.png would not exist until new/ is made
        self._record = self._path / ".text_det2_redacted"
        self._ours = set(self._record.read_bytes().split() if self._record.exists() else ())
        self._inputs = {_identity(file) for file in inputs if file.exists()}
        self._stems: defaultdict[str, Stems] = defaultdict(Stems)

    def claim(self, stem: str, suffix: str) -> Path:
        target = self._path / (self._stems[suffix.lower()].claim(stem) + suffix)
        if target.exists():
            if _identity(target) in self._inputs:
                raise InputError(f"{target} is an input. Choose another --output.")
            with atomic.reporting_failure(target), target.open("rb") as stream:
                if _checksum(stream) not in self._ours:
                    raise InputError(
                        f"{target} is not as redact left it, and would be lost. "
                        "Move it, or choose another --output."
                    )
        return target

    @contextmanager
    def writing(self, transaction: atomic.Transaction, target: Path) -> Iterator[BinaryIO]:
        """A stream that can be read too."""
        with atomic.reporting_failure(target):
            if not self._path.exists():
                self._path.mkdir(parents=True)
                (self._path / OUTPUT_MARKER).touch()  # so that a search of its parent skips it
            with TemporaryFile(dir=self._path) as draft:
                yield draft
                self._record.touch()
                atomic.append(self._record, _checksum(draft) + b"\n")
                draft.seek(0)
                with transaction.open(target) as stream:
                    shutil.copyfileobj(draft, stream)


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _checksum(stream: BinaryIO) -> bytes:
    stream.seek(0)
    return hashlib.file_digest(stream, "sha256").hexdigest().encode()  # type: ignore[call-overload]

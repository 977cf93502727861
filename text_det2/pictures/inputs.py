"""From the paths that a user names to the files to search, and names for what is saved of them."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from .names import search_folder


class Input(NamedTuple):
    path: Path
    stem: str  # the path below the folder that was named, without its suffix


class Listing(NamedTuple):
    inputs: list[Input]
    errors: list[InputError]  # of folders that gave nothing
    notes: list[str]  # of files that were left out


def list_inputs(paths: Iterable[Path], with_videos: bool = False) -> Listing:
    """Each file that is named, whatever its suffix, and the pictures and PDFs in each folder."""
    inputs: dict[Path, Input] = {}
    errors, left_out = [], {}
    for path in paths:
        if not path.is_dir():
            inputs.setdefault(path, Input(path, path.stem))
            continue
        try:
            names, left_out[path] = search_folder(path, with_videos)
        except InputError as error:
            errors.append(error)
            continue
        if not names:
            errors.append(InputError(f"{path}: no pictures (.jpg, .png, .pdf and so on) in it"))
        for name in names:
            inputs.setdefault(path / name, Input(path / name, name.rpartition(".")[0]))
    notes = [
        _left_out_note(folder, others)
        for folder, names in left_out.items()
        if (others := [name for name in names if folder / name not in inputs])
    ]
    return Listing([*inputs.values()], errors, notes)


def _left_out_note(folder: Path, names: list[str]) -> str:
    counts = Counter(Path(name).suffix.lower() or "no suffix" for name in names)
    kinds = [suffix for suffix, _ in counts.most_common(5)] + ["..."] * (len(counts) > 5)
    files = "1 other file" if len(names) == 1 else f"{len(names)} other files"
    return f"{folder}: left out {files} ({', '.join(kinds)}). A file that you name is always read."


class Stems:
    """Hands out stems that differ even on a disk that ignores case or composes accents."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def claim(self, wanted: str) -> str:
        key = unicodedata.normalize("NFC", wanted).casefold()
        self._uses[key] += 1
        return wanted if self._uses[key] == 1 else self.claim(f"{wanted}~{self._uses[key]}")

"""From the paths that a user names to the pictures in them."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..file_names import list_pictures
from .images import Page, count_pages


class Input(NamedTuple):
    page: Page
    stem: str  # a relative path, unique among the inputs, for what is saved of this picture


def list_inputs(paths: Iterable[Path]) -> tuple[list[Input], list[InputError]]:
    """The pictures, and pages of pictures, in files and folders, and the paths that have none."""
    inputs, errors, taken = [], [], set()
    listed: set[Path] = set()
    for path in paths:
        files = [path / name for name in list_pictures(path)] if path.is_dir() else [path]
        if not files:
            errors.append(InputError(f"{path}: no pictures (.jpg, .png and so on) in it"))
        for file in files:
            if file in listed:
                continue
            listed.add(file)
            name = Path(file.name) if file is path else file.relative_to(path)
            pages = count_pages(file)
            for number in range(pages):
                wanted = str(name.parent / name.stem) + (f"_page{number}" if pages > 1 else "")
                stem, copy = wanted, 1
                while stem.casefold() in taken:
                    copy += 1
                    stem = f"{wanted}~{copy}"
                taken.add(stem.casefold())
                inputs.append(Input(Page(file, number), stem))
    return inputs, errors

"""From the paths that a user names to the pictures in them."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..file_names import PICTURE_SUFFIXES, natural_order, walk
from .images import Page, count_pages

# A folder that holds this file has `detect`'s own drawings or crops, which are never input.
OUTPUT_MARKER = ".text_det2_output"


class Input(NamedTuple):
    page: Page
    stem: str  # a relative path, unique among the inputs, for what is saved of this picture


def _pictures_under(folder: Path) -> list[Path]:
    names = sorted(
        walk(folder, OUTPUT_MARKER),
        key=lambda name: [natural_order(part) for part in name.casefold().split("/")],
    )
    return [folder / name for name in names if Path(name).suffix.lower() in PICTURE_SUFFIXES]


def list_inputs(paths: Iterable[Path]) -> tuple[list[Input], list[InputError]]:
    """The pictures, and pages of pictures, in files and folders, and the paths that have none."""
    inputs, errors, taken = [], [], set()
    for path in paths:
        files = _pictures_under(path) if path.is_dir() else [path]
        if not files:
            errors.append(InputError(f"{path}: no pictures (.jpg, .png and so on) in it"))
        for file in files:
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

"""Finding each record's picture: in a folder that the user names, or near the labels."""

# Each picture is sought in many places, and pathlib is several times slower.
# ruff: noqa: PTH100, PTH109, PTH113, PTH118, PTH119, PTH120

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..pictures import Header, read_header
from ..pictures.names import list_pictures
from .faults import Fault
from .frames import fits, frame_of, header_of, in_frame, size_in
from .names import NameIndex, parts_of, split_page, stem_of
from .records import ImageLabels

_NEVER_ROTATED = (".bmp", ".gif", ".pbm", ".pdf", ".pgm", ".pnm", ".ppm")


class Picture(NamedTuple):
    path: Path
    page: int
    header: Header


class PictureIndex:
    """The pictures below a folder, by the names that labels give them."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.names = folder, list_pictures(folder)
        self._relative = NameIndex(self.names)

    def find(self, record: ImageLabels) -> tuple[list[str], int]:
        """The files that match equally well, and the page that is meant."""
        names = self._find(record.name)
        if not record.page and (paged := split_page(record.name)):
            # scan_page1 is a picture of that name if there is one. scan_page1.tif is no PNG.
            extension = record.name.removeprefix(stem_of(record.name)).lower()
            is_a_file = any(name.lower().endswith(extension) for name in names)
            if not is_a_file and (documents := self._find(paged[0])):
                return documents, paged[1]
        return names, record.page

    def _find(self, name: str) -> list[str]:
        found = self._relative.find(name)
        if len(found) > 1:  # the name may also hold the folder's own
            found = [number for number in self._absolute.find(name) if number in found] or found
        return [self.names[number] for number in found]

    @cached_property
    def _absolute(self) -> NameIndex:
        folder = os.path.abspath(self.folder)
        return NameIndex(f"{folder}/{name}" for name in self.names)


def attach_pictures(
    records: list[ImageLabels], folder: Path, faults: list[Fault]
) -> list[ImageLabels]:
    """The records upright, named and sized by their pictures. A faulty one keeps no path."""
    index = PictureIndex(folder)
    owners: dict[tuple[str, int], ImageLabels] = {}

    def attach(record: ImageLabels) -> ImageLabels:
        def fault(kind: str, cause: str, is_note: bool = False) -> ImageLabels:
            faults.append(Fault(kind, record.source, "", cause, is_note))
            return record

        names, page = index.find(record)
        if not names:
            return fault("missing picture", f"{folder} has no picture for {record.name!r}")
        if not page:  # a picture often lies beside the PDF that it was rendered from
            names = [name for name in names if not name.lower().endswith(".pdf")] or names
        name = names[0]
        if len(names) > 1:
            cause = f"{record.name!r} could be {name} or {names[1]} in {folder}"
            return fault("ambiguous picture", f"{cause}; give the folder that holds just one")
        title = f"page {page} of {name}" if page else name
        if (owner := owners.setdefault((name, page), record)) is not record:
            return fault("labelled twice", f"{title} also has labels in {owner.source}")
        try:
            header = read_header(folder / name, page)
        except InputError as error:
            return fault("unreadable picture", f"{title} cannot be read: {error}")
        if not fits(record, header):
            stated = f"{record.width} × {record.height}"
            actual = "{} × {}".format(*size_in("upright", header))
            return fault("wrong size", f"the labels are for {stated}, but {title} is {actual}")
        is_guessed = header.orientation != 1 and not record.is_frame_given
        if is_guessed and frame_of(record, header) == "stored":
            cause = f"{title} has an EXIF rotation; its labels are taken to be of the stored pixels"
            fault("EXIF rotation", cause, is_note=True)
        upright = in_frame(record, header, "upright")
        return replace(upright, name=name, path=folder / name, page=page)

    return [attach(record) for record in records]


def find_picture(record: ImageLabels, also_in: Path | None = None) -> Picture | None:
    """A record's picture, where its name leads to one of the stated size.

    A relative name may start in the label file's folder, in any above it, or in the working one.
    If it leads to pictures that differ in size or orientation, none is taken.
    """
    found = []
    for path, page in _candidates(record, also_in):
        with suppress(InputError):
            if os.path.isfile(path) and fits(record, header := read_header(Path(path), page)):
                found.append(Picture(Path(path), page, header))
    return found[0] if len({picture.header for picture in found}) == 1 else None


def _candidates(record: ImageLabels, also_in: Path | None) -> Iterator[tuple[str, int]]:
    if record.path:
        yield str(record.path), record.page
        return
    folders = [*_near(os.path.dirname(os.path.abspath(record.source))), os.getcwd()]
    folders = folders if record.source else folders[-1:]
    folders += [os.path.abspath(also_in)] if also_in else []
    name = record.name if os.path.isfile(record.name) else record.name.replace("\\", "/")
    paged = None if record.page else split_page(name)
    for path in dict.fromkeys(os.path.join(folder, name) for folder in folders):
        if paged and not os.path.isfile(path):
            yield os.path.join(os.path.dirname(path), os.path.basename(paged[0])), paged[1]
        else:
            yield path, record.page


@lru_cache(maxsize=16)
def _near(folder: str) -> tuple[str, ...]:
    """The folder and those above it. Many tools keep the pictures in `images`, in it or beside."""
    above = [folder, *map(str, Path(folder).parents)]
    return (*above, *(os.path.join(parent, "images") for parent in above[:2]))


def stated_header(record: ImageLabels) -> Header | None:
    """What the record itself knows of its picture, as `detect`'s do wherever they are taken."""
    if not (record.orientation and record.width and record.height):
        return None
    make = header_of if record.frame == "upright" else Header
    return make(record.width, record.height, record.orientation)


def may_be_rotated(record: ImageLabels) -> bool:
    """Whether only the picture could tell that it has no EXIF rotation."""
    return not record.orientation and not parts_of(record.name)[-1].lower().endswith(_NEVER_ROTATED)

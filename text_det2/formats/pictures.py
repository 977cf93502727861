"""Finding each record's picture, and keeping labels on their text under an EXIF rotation."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, TiffImagePlugin

from ..file_names import list_pictures
from ..picture_files import EXIF_STEPS, UNREADABLE, orientation_of
from .faults import Fault
from .names import NameIndex
from .records import ImageLabels


class Header(NamedTuple):
    """A picture's stored size and EXIF orientation."""

    width: int
    height: int
    orientation: int

    def size(self, frame: str) -> tuple[int, int]:
        swaps = frame == "upright" and EXIF_STEPS[self.orientation][2]
        return (self.height, self.width) if swaps else (self.width, self.height)

    def move(self, points: np.ndarray, frame: str) -> np.ndarray:
        """Points of the other frame, in this one."""
        *mirrors, swaps = EXIF_STEPS[self.orientation]
        if swaps and frame == "stored":
            points = points[:, ::-1]
        points = np.where(mirrors, np.array([self.width, self.height]) - points, points)
        return points[:, ::-1].copy() if swaps and frame == "upright" else points


def read_header(path: Path) -> Header:
    with Image.open(path) as picture:
        orientation = orientation_of(picture)
        width, height = picture.size
        if isinstance(picture, TiffImagePlugin.TiffImageFile):  # whose size is already upright
            width = picture.tag_v2[TiffImagePlugin.IMAGEWIDTH]
            height = picture.tag_v2[TiffImagePlugin.IMAGELENGTH]
    return Header(width, height, orientation)


def own_picture(record: ImageLabels) -> tuple[Path, Header] | None:
    """A record's picture if it has been found, or if its name leads to it, as `detect`'s do."""
    path = record.path or Path(record.name)
    try:
        return (path, read_header(path)) if not record.page and path.is_file() else None
    except UNREADABLE:
        return None


def in_frame(record: ImageLabels, header: Header, frame: str) -> ImageLabels:
    """The record with its coordinates and size in the "upright" or the "stored" frame."""
    regions = record.regions
    if header.orientation != 1 and record.frame != frame:
        regions = [
            replace(
                region,
                polygon=header.move(region.polygon, frame),
                quad=None if region.quad is None else header.move(region.quad, frame),
            )
            for region in regions
        ]
    width, height = header.size(frame)
    return replace(record, regions=regions, width=width, height=height, frame=frame)


def upright(record: ImageLabels, header: Header) -> ImageLabels:
    """The record as a viewer shows its picture."""
    return in_frame(replace(record, frame=_frame_of(record, header)), header, "upright")


def _frame_of(record: ImageLabels, header: Header) -> str:
    """The frame that the format uses by custom, unless the labels themselves show the other."""
    if record.is_frame_given or header.size("stored") == header.size("upright"):
        return record.frame
    if record.frame == "upright" and record.width:
        # A size says nothing in the other formats: MMOCR puts upright sizes on stored points.
        return "stored" if (record.width, record.height) == header.size("stored") else "upright"
    if record.regions:
        reach = np.concatenate([region.polygon for region in record.regions]).max(axis=0)
        fitting = [
            frame
            for frame in ("upright", "stored")
            if (reach <= 1.02 * np.array(header.size(frame))).all()
        ]
        if len(fitting) == 1:
            return fitting[0]
    return record.frame


def attach_pictures(
    records: list[ImageLabels], folder: Path, faults: list[Fault]
) -> list[ImageLabels]:
    """The records upright, named and sized by their pictures. A faulty one keeps no path."""
    names = list_pictures(folder)
    index = NameIndex(names)
    owners: dict[str, ImageLabels] = {}

    def attach(record: ImageLabels) -> ImageLabels:
        def fault(kind: str, cause: str, is_note: bool = False) -> ImageLabels:
            faults.append(Fault(kind, record.source, "", cause, is_note))
            return record

        found = index.find(record.name)
        if not found:
            return fault("missing picture", f"{folder} has no picture for {record.name!r}")
        name = names[found[0]]
        if len(found) > 1:
            cause = f"{record.name!r} could be {name} or {names[found[1]]} in {folder}"
            return fault("ambiguous picture", f"{cause}; give the folder that holds just one")
        if record.page:
            return fault("later page", f"only the first page of {name} can be labelled")
        if (owner := owners.setdefault(name, record)) is not record:
            return fault("labelled twice", f"{name} also has labels in {owner.source}")
        try:
            header = read_header(folder / name)
        except UNREADABLE as error:
            return fault("unreadable picture", f"{folder / name} cannot be read: {error}")
        sizes = (header.size("upright"), header.size("stored"), (None, None))
        if (record.width, record.height) not in sizes:
            stated, actual = f"{record.width} × {record.height}", "{} × {}".format(*sizes[0])
            return fault("wrong size", f"the labels are for {stated}, but {name} is {actual}")
        is_guessed = header.orientation != 1 and not record.is_frame_given
        if is_guessed and _frame_of(record, header) == "stored":
            cause = f"{name} has an EXIF rotation; its labels are taken to be of the stored pixels"
            fault("EXIF rotation", cause, is_note=True)
        return replace(upright(record, header), name=name, path=folder / name)

    return [attach(record) for record in records]

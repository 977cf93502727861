"""Reading labels in any format, recognised from their content."""

import gc
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import InputError
from . import (
    coco,
    coco_text,
    cvat,
    jsonl,
    label_studio,
    labelme,
    matlab,
    mmocr,
    number_lines,
    paddleocr,
    total_text,
    xml_sets,
)
from .classes import select_classes
from .faults import Fault, raise_or_log
from .files import LabelFile, open_label_files, parse_json
from .layouts import LAYOUTS
from .names import parts_of
from .pictures import attach_pictures
from .records import FRAMES, ImageLabels
from .tidying import tidy_regions

_FIRST_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*+([^\r\n]{0,4096})")
_JSON_START = re.compile(r'\{\s*+(?:"|\}|$)|\[\s*+(?:[\[\]{]|$)')
_UNKNOWN = "is in no known label format; docs/formats.md lists them"


def read_labels(
    path: str | Path,
    images: str | Path | None = None,
    *,
    role: str | None = None,
    layout: str | None = None,
    frame: str | None = None,
    split: str | None = None,
    classes: Iterable[str] | None = None,
    skip_missing: bool = False,
) -> list[ImageLabels]:
    """Read labels or detections in any known format. The first fault raises InputError.

    Args:
        path: a file, a folder or a zip.
        images: the folder of pictures. With it, each record gains its picture's path and size, and
            its coordinates are those of the picture as a viewer shows it.
        role: "truth" or "detections". Settles whether a line's last number is a text or a score.
        layout: one of LAYOUTS, for lines of numbers that can be read in two ways.
        frame: "upright" or "stored", where labels do not follow their format's custom on EXIF.
        split: the one to keep, of a file that holds several.
        classes: the classes that are text. Regions of the others are left out.
        skip_missing: leave out, and count in the log, the labels whose picture is not there.

    Returns:
        An `ImageLabels` for each picture or page. Each of its `regions` has a (K, 2) `polygon`.
    """
    records, faults = read_with_faults(
        path, images, role=role, layout=layout, frame=frame, split=split, classes=classes
    )
    if skip_missing and any(record.path for record in records):
        records = [record for record in records if record.path]
        faults = [replace(f, is_note=f.is_note or f.kind == "missing picture") for f in faults]
    raise_or_log(faults)
    return records


def read_with_faults(
    path: str | Path,
    images: str | Path | None = None,
    *,
    role: str | None = None,
    layout: str | None = None,
    frame: str | None = None,
    split: str | None = None,
    classes: Iterable[str] | None = None,
) -> tuple[list[ImageLabels], list[Fault]]:
    """As `read_labels`, but returns all that could be read, and every fault."""
    for value, choices in ((role, ("truth", "detections")), (layout, LAYOUTS), (frame, FRAMES)):
        if value not in (None, *choices):
            raise InputError(f"{value!r} is not one of {', '.join(choices)}")
    faults: list[Fault] = []
    with _without_collection(), np.errstate(all="ignore"):  # tidy_regions reports overflows
        records = _read_files(open_label_files(Path(path), faults), role, layout)
        select_classes(records, classes, role, faults)
        if split is not None:
            splits = sorted({record.split for record in records if record.split})
            if split not in splits:
                others = splits or "one without name"
                raise InputError(f"{path}: has no split {split!r}, only {others}")
            records = [record for record in records if record.split == split]
        records = _named_once(records, role, faults)
        tidy_regions(records, faults)
    if not records and all(fault.is_note for fault in faults):
        raise InputError(f"{path}: names no pictures")
    if frame is not None:
        records = [replace(record, frame=frame, is_frame_given=True) for record in records]
    if images is not None:
        records = attach_pictures(records, Path(images), faults)
    return records, faults


@contextmanager
def _without_collection() -> Iterator[None]:
    """Reading makes no cycles, and looking for them among millions of objects triples its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _read_files(files: list[LabelFile], role: str | None, layout: str | None) -> list[ImageLabels]:
    records, plain_files = [], []
    for file in files:
        with file.at():
            if (found := _read_self_describing(file)) is None:
                plain_files.append(file)
            for record in found or []:
                record.source = file.source
                records.append(record)
    return records + (number_lines.read(plain_files, role, layout) if plain_files else [])


def _read_self_describing(file: LabelFile) -> list[ImageLabels] | None:
    """The file's records, or None if it is lines of numbers, which are read as a set."""
    match = _FIRST_LINE.match(file.data)
    first = match[1].decode(errors="replace") if match else ""
    suffix = file.relative.rpartition(".")[2].lower()
    if first.startswith("MATLAB") or suffix == "mat":
        return matlab.read(file)
    if first.startswith("<") or suffix == "xml":
        return _read_xml(file)
    if first.startswith("x:"):
        return total_text.read_text(file)
    if _JSON_START.match(first):
        return _read_json(file)
    # PPOCRLabel leaves an empty Label.txt in any folder that it opens.
    if paddleocr.is_line(first) or (not first and parts_of(file.relative)[-1] == "Label.txt"):
        return paddleocr.read(file)
    if suffix in ("json", "jsonl", "ndjson"):
        if not first:
            raise ValueError("is empty")
        return _read_json(file)
    return None


def _read_xml(file: LabelFile) -> list[ImageLabels]:
    root = file.xml()
    if root.tag == "tagset":
        return xml_sets.read_tagset(file, root)
    if root.tag == "annotataions" or root.find("image[@file]") is not None:
        return xml_sets.read_ctw1500(file, root)
    if root.tag == "annotations":
        return cvat.read(file, root)
    raise ValueError(f"XML with the root <{root.tag}> {_UNKNOWN}")


def _read_json(file: LabelFile) -> list[ImageLabels]:
    text = file.text()
    try:
        document = parse_json(text)
    except ValueError:
        if '"instances"' in text.lstrip().partition("\n")[0] and '"data_list"' not in text:
            return jsonl.read(file)
        raise
    del text

    if isinstance(document, dict):
        readers = {"images": coco, "imgs": coco_text, "data_list": mmocr, "shapes": labelme}
        for key, module in readers.items():
            if key in document:
                return module.read(file, document)
        document = [document]
    first = document[0] if isinstance(document, list) and document else None
    if label_studio.is_task(first):
        return label_studio.read(file, document)
    if isinstance(first, dict) and "instances" in first:
        return [
            jsonl.read_result(file, result, f"result {number}")
            for number, result in enumerate(document, 1)
        ]
    if isinstance(first, dict) and "image_id" in first:
        return coco.read_results(file, document)
    raise ValueError(f"this JSON {_UNKNOWN}")


def _named_once(
    records: list[ImageLabels], role: str | None, faults: list[Fault]
) -> list[ImageLabels]:
    """The records that name a picture which no earlier one names."""
    first_of: dict[tuple, ImageLabels] = {}
    for record in records:
        if record.format == "coco_results":
            if role != "detections":
                raise InputError(f"{record.source}: COCO results name no pictures; only score them")
        elif not record.name or not isinstance(record.name, str):
            cause = f"{record.name!r} is not a picture's name"
            faults.append(Fault("unreadable label", record.source, "", cause))
            continue
        key = (record.name or record.image_id, record.page)
        if (first := first_of.setdefault(key, record)) is not record:
            cause = f"{key[0]!r} already has labels in {first.source}"
            faults.append(Fault("labelled twice", record.source, "", cause))
    return list(first_of.values())

"""Writing labels, without touching a file that is already there."""

import io
import os
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from . import coco, jsonl, labelme, mmocr, paddleocr, submissions
from .faults import logger
from .names import parts_of, stem_of, without_common_folder
from .pictures import in_frame, own_picture
from .records import ImageLabels, Region


class _Document(NamedTuple):
    """A format that holds all pictures in one file."""

    write: Callable[[list[ImageLabels]], str]
    file_name: str


class _Lines(NamedTuple):
    """A format with a text file for each picture and a line for each region."""

    write: Callable[[Region], str]
    prefix: str = ""
    is_submission: bool = True


_DOCUMENTS = {
    "coco": _Document(coco.write, "coco.json"),
    "paddleocr": _Document(paddleocr.write, "Label.txt"),
    "mmocr": _Document(mmocr.write, "textdet.json"),
    "jsonl": _Document(jsonl.write, "results.jsonl"),
}
_LINES = {
    "icdar2015_labels": _Lines(submissions.icdar2015_labels, "gt_", is_submission=False),
    "polygons": _Lines(submissions.polygons, is_submission=False),
    "icdar2013": _Lines(submissions.icdar2013, "res_"),
    "icdar2015": _Lines(submissions.icdar2015, "res_"),
    "mlt": _Lines(submissions.mlt, "res_"),
    "ctw1500": _Lines(submissions.ctw1500),
    "total_text": _Lines(submissions.total_text),
}
WRITABLE_FORMATS = (*_DOCUMENTS, "labelme", *_LINES)


def write_labels(
    records: Iterable[ImageLabels],
    format: str,
    output: str | Path,
    *,
    overwrite: bool = False,
    protected: Iterable[Path] = (),
) -> Path:
    """Write records in one of WRITABLE_FORMATS, and return the file or folder written.

    `output` may be a folder or a `.zip` for any format, or a file for a format of one file. If a
    file is in the way, nothing is written. `overwrite` lifts that, except for `protected` files.
    """
    if format not in WRITABLE_FORMATS:
        raise InputError(f"cannot write {format!r}; choose from {', '.join(WRITABLE_FORMATS)}")
    output = Path(output)
    records = [_prepared(record, format) for record in records]
    is_zip = output.suffix.lower() == ".zip" and not output.is_dir()
    if format in _DOCUMENTS:
        write, file_name = _DOCUMENTS[format]
        if not is_zip:
            output = output / file_name if output.is_dir() or not output.suffix else output
        texts = {file_name if is_zip else "": write(records)}
    elif format in _LINES:
        texts = _line_files(records, _LINES[format])
    else:
        texts = _labelme_files(records, None if is_zip else output)

    contents = {name: text.encode(errors="backslashreplace") for name, text in texts.items()}
    files = {"": _zipped(contents)} if is_zip else contents
    _save({output / name: data for name, data in files.items()}, overwrite, protected)
    return output


def _prepared(record: ImageLabels, format: str) -> ImageLabels:
    """The record in the frame that the format's readers assume."""
    frame = "stored" if format == "mmocr" or format in _LINES else "upright"
    if (record.frame != frame or not record.width) and (picture := own_picture(record)):
        record = in_frame(record, picture[1], frame)
    if not record.width and format in ("coco", "mmocr", "labelme"):
        raise InputError(
            f"{format} needs each picture's size, and the labels of {record.name!r} do not give "
            "it. Name the folder of pictures with --images"
        )
    if record.page and format != "jsonl":  # no other format has pages
        record = replace(record, name=record.name_with_page(), path=None)
    return record


def _file_names(records: list[ImageLabels], prefix: str, suffix: str) -> list[str]:
    """A label file for each picture. Pictures that differ only in extension keep it."""
    pictures = without_common_folder(record.name for record in records)
    uses = Counter(stem_of(picture).lower() for picture in pictures)
    names = []
    for picture in pictures:
        stem = stem_of(picture) if uses[stem_of(picture).lower()] == 1 else picture
        folder, slash, name = stem.rpartition("/")
        if prefix == "res_" and name.startswith("ts_img_"):  # MLT's test pictures
            name = name.removeprefix("ts_")
        names.append(f"{folder}{slash}{prefix}{name}{suffix}")
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} pictures would share the label file {name}")
    return names


def _line_files(records: list[ImageLabels], format: _Lines) -> dict[str, str]:
    if format.is_submission and (count := sum(r.ignore for x in records for r in x.regions)):
        logger.warning("A submission has no don't-care regions: %d are left out.", count)
    return {
        name: "".join(
            f"{format.write(region)}\n"
            for region in record.regions
            if not (format.is_submission and region.ignore)
        )
        for name, record in zip(_file_names(records, format.prefix, ".txt"), records, strict=True)
    }


def _labelme_files(records: list[ImageLabels], folder: Path | None) -> dict[str, str]:
    texts = {}
    for name, record in zip(_file_names(records, "", ".json"), records, strict=True):
        picture = parts_of(record.name)[-1]
        if folder is not None and (found := own_picture(record)):
            path = found[0].parent.resolve() / found[0].name
            picture = Path(os.path.relpath(path, (folder / name).parent.resolve())).as_posix()
        texts[name] = labelme.write(record, picture)
    return texts


def _zipped(contents: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name.encode(errors="backslashreplace").decode(), data)
    return buffer.getvalue()


def check_not_input(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse outputs that are inputs, under any name."""
    if existing := [path for path in outputs if path.exists()]:
        identities = {_identity(path) for path in inputs if path.exists()}
        for path in existing:
            if _identity(path) in identities:
                raise InputError(f"{path} is one of the inputs; choose another output")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _save(files: dict[Path, bytes], overwrite: bool, protected: Iterable[Path]) -> None:
    try:
        check_not_input(files, protected)
        if not overwrite and (taken := next((path for path in files if path.exists()), None)):
            raise InputError(f"{taken} already exists; choose another output, or remove it")
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    except OSError as error:
        raise InputError(
            f"cannot write {error.filename or 'the labels'}: {error.strerror}"
        ) from None

"""Writing labels, without touching a file that is already there."""

import io
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..atomic import Transaction, reporting_failure
from ..errors import InputError
from ..pictures.names import PICTURE_SUFFIXES
from . import coco, cvat, jsonl, label_studio, labelme, mmocr, paddleocr, submissions
from .faults import logger
from .names import stem_of, with_page, without_common_folder
from .pre_labels import PAGES_FOLDER, as_png, needs_copy, upload_names
from .preparing import prepare
from .records import ImageLabels, Region


class _Document(NamedTuple):
    """A format that holds all pictures in one file."""

    write: Callable[..., str]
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
    "cvat": _Document(cvat.write, "annotations.xml"),
    "label_studio": _Document(label_studio.write, "tasks.json"),
}
# The tools that run in a browser, with what a project in each has to be set up with.
_SET_UP = {
    "cvat": ("cvat_labels.json", lambda: cvat.LABELS),
    "label_studio": ("labeling_config.xml", lambda: label_studio.CONFIG),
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
    """Write labels or detections. After a failure or an interrupt, every file is as it was.

    Args:
        records: an `ImageLabels` for each picture or page, as `read_labels` gives them.
        format: one of WRITABLE_FORMATS.
        output: a folder or a `.zip` for any format, or a file for a format of one file.
        overwrite: replace files that are in the way. Otherwise nothing is written if one is.
        protected: files that are never replaced, such as the inputs.

    Returns:
        The file that was written, or the folder for a format with a file for each picture.
    """
    written, makers = label_files(records, format, Path(output))
    with reporting_failure(written):
        check_not_input(makers, protected)
        if not overwrite and (taken := next((path for path in makers if path.exists()), None)):
            raise InputError(f"{taken} already exists; choose another output, or remove it")
    with Transaction() as transaction:
        for path, make in makers.items():
            transaction.write(path, make())
    return written


def label_files(
    records: Iterable[ImageLabels], format: str, output: Path
) -> tuple[Path, dict[Path, Callable[[], bytes]]]:
    """What `write_labels` would return, and each of its files with what makes the contents.

    Contents are made one at a time, since LabelMe's may hold a whole page.
    """
    if format not in WRITABLE_FORMATS:
        raise InputError(f"cannot write {format!r}; choose from {', '.join(WRITABLE_FORMATS)}")
    is_zip = output.suffix.lower() == ".zip" and not output.is_dir()
    is_file = format in _DOCUMENTS and output.suffix and not (is_zip or output.is_dir())
    folder = output.parent if is_file or is_zip else output
    frame = "stored" if format == "mmocr" or format in _LINES else "upright"
    records = prepare(records, format, frame, folder)
    texts: dict[str, Callable[[], str]] = {}
    if format in _DOCUMENTS:
        write, name = _DOCUMENTS[format]
        name = output.name if is_file else name
        texts[name] = partial(write, records)
        if format == "paddleocr" and name.lower() == "label.txt":  # PPOCRLabel opens no other
            texts[name] = partial(paddleocr.write, records, for_editor=True)
            texts["fileState.txt"] = partial(paddleocr.write_states, records)
        if format == "label_studio":
            texts[name] = partial(write, records, folder)
        if format in _SET_UP and not is_file:
            texts.update([_SET_UP[format]])
        output = output if is_zip else folder / name
    elif format in _LINES:
        texts = _line_files(records, _LINES[format])
    else:
        for name, record in zip(_file_names(records, "", ".json"), records, strict=True):
            texts[name] = partial(labelme.write, record, None if is_zip else (folder / name).parent)
    files = {name: partial(_encoded, make) for name, make in texts.items()}
    if format in _SET_UP:
        for name, record in zip(upload_names(records), records, strict=True):
            if record.path and needs_copy(record):
                files[f"{PAGES_FOLDER}/{name}"] = partial(as_png, record.path, record.page)
    if is_zip:
        return output, {output: partial(_zipped, files)}
    return output, {folder / name: make for name, make in files.items()}


def _file_names(records: list[ImageLabels], prefix: str, suffix: str) -> list[str]:
    """A label file for each picture. Pictures that differ only in extension keep it."""
    pictures = without_common_folder(record.name_with_page() for record in records)
    uses = Counter(stem_of(picture).lower() for picture in pictures)
    names = []
    for picture, record in zip(pictures, records, strict=True):
        is_shared = uses[stem_of(picture).lower()] > 1 or _is_page_name_taken(record)
        folder, slash, name = (picture if is_shared else stem_of(picture)).rpartition("/")
        if prefix == "res_" and name.startswith("ts_img_"):  # MLT's test pictures
            name = name.removeprefix("ts_")
        names.append(f"{folder}{slash}{prefix}{name}{suffix}")
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} pictures would share the label file {name}")
    return names


def _is_page_name_taken(record: ImageLabels) -> bool:
    """Whether a picture such as scan_page1.png lies beside scan.pdf."""
    if not (record.page and record.path):
        return False
    stem = stem_of(with_page(str(record.path), record.page))
    return any(Path(stem + suffix).exists() for suffix in PICTURE_SUFFIXES)


def _line_files(records: list[ImageLabels], format: _Lines) -> dict[str, Callable[[], str]]:
    def text_of(record: ImageLabels) -> str:
        regions = (r for r in record.regions if not (format.is_submission and r.ignore))
        return "".join(f"{format.write(region)}\n" for region in regions)

    if format.is_submission and (count := sum(r.ignore for x in records for r in x.regions)):
        logger.warning("A submission has no don't-care regions: %d are left out.", count)
    names = _file_names(records, format.prefix, ".txt")
    return {name: partial(text_of, record) for name, record in zip(names, records, strict=True)}


def _encoded(make: Callable[[], str]) -> bytes:
    return make().encode(errors="backslashreplace")


def _zipped(files: Mapping[str, Callable[[], bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, make in files.items():
            archive.writestr(name.encode(errors="backslashreplace").decode(), make())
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

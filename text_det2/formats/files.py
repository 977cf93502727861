"""Finding the label files in a file, a folder or a zip, and turning their bytes into values."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ..errors import InputError
from ..pictures.names import is_hidden, natural_order, walk
from .faults import Fault
from .names import parts_of, stem_of, without_common_folder

MAX_BYTES = 4 << 30  # SynthText's labels, the largest in use, take under half of this

_LABEL_SUFFIXES = (".txt", ".gt", ".csv", ".json", ".jsonl", ".ndjson", ".xml", ".mat")
# What archives, PPOCRLabel, Roboflow, Label Studio and our own writers leave beside labels.
_COMPANIONS = re.compile(
    r"(readme([._-][a-z._-]+)?|licen[cs]e|filestate|rec_gt|_?classes)\.txt|notes\.json"
    r"|cvat_labels\.json|labeling_config\.xml"
)
_COORDINATES = re.compile(rb'(?:\xef\xbb\xbf)?(?:\s*+"?[-0-9.]++"?[,; \t]){3}')


@dataclass(slots=True, eq=False)
class LabelFile:
    """A label file's content, and the list that its faults go to."""

    source: str  # its full name, for messages
    relative: str  # its path below the folder that holds all the label files
    data: bytes
    faults: list[Fault]

    @contextmanager
    def at(self, place: str = "") -> Iterator[str]:
        """Malformed content becomes a fault at this place of the file, and reading goes on."""
        try:
            yield place
        except InputError:
            raise
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            cause = str(error)
            if isinstance(error, KeyError):
                cause = f"{error} is missing"
            elif not isinstance(error, ValueError):
                cause = f"a value has the wrong type or length ({error})"
            self.faults.append(Fault("unreadable label", self.source, place, cause))

    def note(self, kind: str, place: str, cause: str) -> None:
        self.faults.append(Fault(kind, self.source, place, cause, is_note=True))

    def skip_shape(self, place: str, shape: str) -> None:
        self.note("shape left out", place, f"a {shape} is not read as text, and is left out")

    def skip_older_annotations(self, place: str) -> None:
        self.note("several annotations", place, "only its newest annotation is read")

    def text(self) -> str:
        try:
            return self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise ValueError(f"line {line} is not UTF-8 text; save the file as UTF-8") from None

    def lines(self) -> list[tuple[str, str]]:
        """The place and the text of each line that is not blank."""
        # str.splitlines would also break at separators that may stand in a transcription.
        lines = self.text().replace("\r\n", "\n").replace("\r", "\n").split("\n")
        return [
            (f"line {number}", text)
            for number, line in enumerate(lines, 1)
            if (text := line.strip().lstrip("\ufeff"))  # joined files keep their byte-order marks
        ]

    def xml(self) -> Element:
        """The root element. Tags are in lower case, and each element has a `place` attribute."""
        parser, builder = expat.ParserCreate(), TreeBuilder()

        def refuse_entities(*_: object) -> None:
            raise ValueError(f"line {parser.CurrentLineNumber} declares an XML entity")

        parser.StartElementHandler = lambda tag, attributes: builder.start(
            tag.lower(), attributes | {"place": f"line {parser.CurrentLineNumber}"}
        )
        parser.EndElementHandler = lambda tag: builder.end(tag.lower())
        parser.CharacterDataHandler = builder.data
        parser.EntityDeclHandler = refuse_entities
        try:
            parser.Parse(self.data.lstrip(), True)
        except expat.ExpatError as error:
            raise ValueError(f"not valid XML: {error}") from None
        return builder.close()


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"not valid JSON: {error}") from None


def label_paths(path: Path) -> list[Path]:
    """The files on disk that reading `path` opens."""
    return [path / name for name in walk(path) if _is_label(name)] if path.is_dir() else [path]


def open_label_files(path: Path, faults: list[Fault]) -> list[LabelFile]:
    """The label files at `path`, in natural order."""
    try:
        if path.suffix.lower() == ".zip" and not path.is_dir():
            contents = _read_zip(path)
        else:
            paths = label_paths(path)
            _check_size(path, sum(file.stat().st_size for file in paths))
            contents = [(str(file), file.read_bytes()) for file in paths]
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror or error}") from None
    contents = [content for content in contents if _is_wanted(*content, path)]
    if not contents:
        raise InputError(f"{path}: holds no label files ({', '.join(_LABEL_SUFFIXES)})")
    contents.sort(key=lambda content: natural_order(content[0]))
    relatives = without_common_folder(source for source, _ in contents)
    return [
        LabelFile(source, relative, data, faults)
        for (source, data), relative in zip(contents, relatives, strict=True)
    ]


def _read_zip(path: Path) -> list[tuple[str, bytes]]:
    try:
        with _open_zip(path) as archive:
            members = [member for member in archive.infolist() if _is_label(member.filename)]
            _check_size(path, sum(member.file_size for member in members))
            return [(f"{path}/{member.filename}", archive.read(member)) for member in members]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: not a readable zip: {error}") from None


def _open_zip(path: Path) -> zipfile.ZipFile:
    """macOS writes names in UTF-8 without saying so, and Windows in an old code page."""
    try:
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(path)


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path}: {size:,} bytes of labels is past the limit of {MAX_BYTES:,}")


def _is_label(name: str) -> bool:
    parts = name.replace("\\", "/").split("/")
    return name.lower().endswith(_LABEL_SUFFIXES) and not any(map(is_hidden, parts))


def _is_wanted(source: str, data: bytes, named: Path) -> bool:
    """A file named like a companion still counts if it has labels, as those of license.jpg do."""
    name = parts_of(source)[-1].lower()
    if source == str(named) or not _COMPANIONS.fullmatch(name):
        return True
    picture = name.removesuffix(".txt")
    return stem_of(picture) != picture or bool(_COORDINATES.match(data))

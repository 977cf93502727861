"""PaddleOCR and PPOCRLabel: a line for each picture, with its path, a tab and a JSON list."""

import json
import os
import re
from collections import Counter
from typing import Any

from ..errors import InputError
from . import shapes
from .faults import excerpt, logger
from .files import LabelFile, parse_json
from .json_fields import extra_fields, json_region
from .names import parts_of, stem_of, with_page, without_common_folder
from .records import DONT_CARE, ImageLabels, Region

_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_MARKS = (DONT_CARE, "*")
_LIST_START = re.compile(r"\t\s*+(?=\[)| (?=\[\s*+(?:\{|\]$))")  # an editor may change the tab


def is_line(line: str) -> bool:
    line = _unquoted(line)
    start = _LIST_START.search(line)
    return start is not None and line[start.end() + 1 :].lstrip()[:1] in ("{", "[", "]", "")


def _unquoted(line: str) -> str:
    """A spreadsheet puts the list in quotes, and doubles those inside it."""
    name, start, rest = line.partition('\t"[')
    if not start:
        return line
    return name.strip('"') + "\t[" + rest.removesuffix('"').replace('""', '"')


def read(file: LabelFile) -> list[ImageLabels]:
    records = []
    for place, line in file.lines():
        with file.at(place):
            line = _unquoted(line)
            if not (start := _LIST_START.search(line)):
                raise ValueError(f"expected a path, a tab and a JSON list, not {excerpt(line)}")
            record = ImageLabels(line[: start.start()].strip(), format="paddleocr")
            for number, item in enumerate(parse_json(line[start.end() :].rstrip(",")), 1):
                with file.at(f"{place}, region {number}") as region_place:
                    record.regions.append(_region(item, region_place))
            records.append(record)
    return records


def _region(item: Any, place: str) -> Region:
    if isinstance(item, list):  # the results of PaddleOCR's detector alone
        return Region(shapes.points(item), place=place)
    text, ignore = item.get("transcription"), item.get("ignore")
    polygon = shapes.points(item["points"])
    if text == DONT_CARE and "text" in item:  # where `write` keeps a don't-care region's text
        return json_region(polygon, item["text"], True, item, place)
    return json_region(polygon, text, ignore, item, place, _MARKS)


def write(records: list[ImageLabels], for_editor: bool = False) -> str:
    """`for_editor` says that the file is PPOCRLabel's `Label.txt`."""
    keys = _keys(records, for_editor)
    if any(stem_of(key) == key or (for_editor and "/" not in key) for key in keys):
        logger.warning(
            "The labels do not give the pictures' folder or extensions, without which PaddleOCR's "
            "tools cannot find them; --images adds both."
        )
    if for_editor and keys != _keys(records, for_editor=False):
        logger.warning(
            "The pictures are in nested folders, and Label.txt names only the innermost, as "
            "PPOCRLabel needs. For training, convert to a file of another name, such as train.txt."
        )
    lines = []
    for key, record in zip(keys, records, strict=True):
        items = [
            {
                "transcription": DONT_CARE if region.ignore else region.text or "",
                "points": shapes.plain(region.polygon),
                "difficult": False,  # PPOCRLabel wants the key
                **extra_fields(region, for_editor=True, marks=_MARKS),
            }
            for region in record.regions
        ]
        lines.append(f"{key}\t{_STRING.sub(_guarded, json.dumps(items, ensure_ascii=False))}\n")
    return "".join(lines)


def write_states(records: list[ImageLabels]) -> str:
    """`fileState.txt`. As PPOCRLabel closes, it deletes the labels of pictures not listed there."""
    return "".join(f"{key}\t1\n" for key in _keys(records, for_editor=True))


def _keys(records: list[ImageLabels], for_editor: bool) -> list[str]:
    """Each picture's path from its folder's name on. PPOCRLabel knows it by that folder alone."""
    names = (os.path.normpath(r.path.absolute()) if r.path else r.name for r in records)
    paths = [parts_of(with_page(name, r.page)) for name, r in zip(names, records, strict=True)]
    keys = ["/".join(path[-2:]) for path in paths]
    if not for_editor or len(set(keys)) < len(keys):
        folders = without_common_folder("/".join(path[:-1]) for path in paths)
        keys = [f"{f}/{path[-1]}".lstrip("/") for f, path in zip(folders, paths, strict=True)]
    for key, count in Counter(keys).items():
        if count > 1:
            raise InputError(f"{count} pictures would share the name {key}")
        if re.search(r"[\t\r\n]", key):
            raise InputError(f"{key!r}: PaddleOCR's labels cannot hold this file name")
    return keys


def _guarded(string: re.Match[str]) -> str:
    """PPOCRLabel replaces JSON's three words with Python's, even inside a transcription."""
    return re.sub(
        "true|false|null", lambda word: rf"{word[0][:-1]}\u{ord(word[0][-1]):04x}", string[0]
    )

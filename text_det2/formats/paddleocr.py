"""PaddleOCR and PPOCRLabel: a line for each picture, with its path, a tab and a JSON list."""

import json
import re
from typing import Any

from ..errors import InputError
from . import shapes
from .faults import excerpt, logger
from .files import LabelFile, parse_json
from .json_fields import extra_fields, json_region
from .names import stem_of
from .records import DONT_CARE, ImageLabels, Region

_MARKS = (DONT_CARE, "*")
_LIST_START = re.compile(r"\t\s*+(?=\[)| (?=\[\s*+(?:\{|\]$))")  # an editor may change the tab


def is_line(line: str) -> bool:
    start = _LIST_START.search(line)
    return start is not None and line[start.end() + 1 :].lstrip()[:1] in ("{", "[", "]", "")


def read(file: LabelFile) -> list[ImageLabels]:
    records = []
    for place, line in file.lines():
        with file.at(place):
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


def write(records: list[ImageLabels]) -> str:
    if any(stem_of(record.name) == record.name for record in records):
        logger.warning("The labels do not give the pictures' extensions; --images adds them.")
    lines = []
    for record in records:
        if re.search(r"[\t\r\n]", record.name):
            raise InputError(f"{record.name!r}: PaddleOCR's labels cannot hold this file name")
        items = [
            {
                "transcription": DONT_CARE if region.ignore else region.text or "",
                "points": shapes.plain(region.polygon),
                "difficult": False,  # PPOCRLabel wants the key
                **extra_fields(region, for_editor=True, marks=_MARKS),
            }
            for region in record.regions
        ]
        lines.append(f"{record.name}\t{json.dumps(items, ensure_ascii=False)}\n")
    return "".join(lines)

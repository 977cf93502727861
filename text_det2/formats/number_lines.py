"""Files with a line of numbers for each region, one file for each picture.

ICDAR 2013 and 2015, MLT, CTW1500, MSRA-TD500, DBNet's polygons, and the competitions' results.
"""

import csv
import re

import numpy as np

from . import shapes
from .faults import excerpt
from .files import LabelFile
from .layouts import Layout, Line, UnclearLayout, coordinate_count, recognise, split_line
from .names import picture_name
from .records import DONT_CARE, ImageLabels, Region, region_of

_COUNTS = {"boxes": 4, "quads": 8, "mlt": 8, "offsets": 32, "msra_td500": 7}
_INNER_NUMBER = re.compile(r"(?:^|,)\s*+(?:[-+]?[0-9.]++|nan|inf)?\s*+,", re.IGNORECASE)
_QUOTED_NUMBER = re.compile(r'"\s*+[-+]?[0-9.]++\s*+"\s*?([,;\t]| (?="))')
_QUOTED_LINE = re.compile(r'"([-+]?[0-9.]++[,; \t].*)"[,;]*+')
_COMMA_SCORE = re.compile(r'(?<=[;\t])"?([01]),([0-9]++)"?$')  # as much of the world writes 0.93
_DIGIT_GROUPS = re.compile(r"[0-9][^,]*+(?:,[0-9][^,]*+)*")


def read(files: list[LabelFile], role: str | None, layout_name: str | None) -> list[ImageLabels]:
    """The records of a set of files that share one layout."""
    prefixes = {file.relative.rpartition("/")[2].partition("_")[0].lower() for file in files}
    if role is None:
        role = "detections" if prefixes == {"res"} else "truth" if prefixes == {"gt"} else None
    lines_of = _split(files, role)
    every_line = [line for lines in lines_of.values() for line in lines]
    try:
        layout = recognise(every_line, role, prefixes <= {"gt", "res"}, layout_name)
    except UnclearLayout as error:
        file = next(file for file, lines in lines_of.items() if error.line in lines)
        with file.at(error.line.place):
            raise
        return []

    records = []
    for file, lines in lines_of.items():
        name = picture_name(file.relative)
        record = ImageLabels(name, frame="stored", format=layout.name, source=file.source)
        records.append(record)
        for line in lines:
            with file.at(line.place):
                record.regions.append(_region(line, layout))
    return records


def quoted(text: str) -> str:
    """A transcription as the end of a line, in quotes if it would not read back without them."""
    text = re.sub(r"[\r\n]+", " ", text)
    if text != text.strip() or "," in text or text.startswith(('"', "####")):
        return '"{}"'.format(re.sub(r'(["\\])', r"\\\1", text))
    return text


def _unquoted(text: str) -> str:
    if len(text) < 2 or not text[0] == text[-1] == '"':
        return text
    text = text[1:-1]
    if '""' in text and '"' not in text.replace('""', ""):  # as a spreadsheet escapes them
        return text.replace('""', '"')
    return re.sub(r'\\(["\\])', r"\1", text)


def _with_bare_numbers(line: str) -> str:
    """Some programs quote every field, and a spreadsheet quotes a line that it took for one."""
    if not line.startswith('"'):
        return line
    if first := _QUOTED_NUMBER.match(line):
        try:
            fields = next(csv.reader([line], delimiter=first[1], skipinitialspace=True))
        except csv.Error as error:
            raise ValueError(f"{excerpt(line)}: {error}") from None
        fields = [field.strip() for field in fields]
        return first[1].join(f if f.startswith("####") else quoted(f) for f in fields).strip()
    whole = _QUOTED_LINE.fullmatch(line)
    return whole[1].replace('""', '"') if whole else line


def _split(files: list[LabelFile], role: str | None) -> dict[LabelFile, list[Line]]:
    texts = {}
    for file in files:
        with file.at():
            texts[file] = [
                (place, _with_bare_numbers(text))
                for place, text in file.lines()
                if text.strip(',; \t"')
            ]
            if role == "detections":
                texts[file] = [
                    (place, _COMMA_SCORE.sub(r"\1.\2", text)) for place, text in texts[file]
                ]
    # A comma at the end belongs to the text, unless it ends every line.
    trailing = {file: all(text.endswith(",") for _, text in texts[file]) for file in texts}
    everywhere = all(trailing.values())
    lines_of = {}
    for file, lines in texts.items():
        cut = trailing[file] and (everywhere or len(lines) > 1)
        lines_of[file] = [split_line(place, text[:-1] if cut else text) for place, text in lines]
    return lines_of


def _region(line: Line, layout: Layout) -> Region:
    numbers = line.numbers
    count = _COUNTS.get(layout.name) or _polygon_count(line, layout)
    if len(numbers) < count + layout.scored:
        wanted = f"{count} numbers{' and a score' if layout.scored else ''}"
        raise ValueError(f"expected {wanted}, found {len(numbers)} in {excerpt(line.whole)}")
    text = line.after(count + layout.scored)
    if text and (not layout.has_text or layout.name == "offsets"):
        raise ValueError(f"unlike the other lines, has {excerpt(text)} after {count} numbers")
    if layout.name == "msra_td500":
        polygon = shapes.turned(shapes.sized_box(numbers[2:6]), numbers[6])
        return Region(polygon, ignore=numbers[1] == 1, place=line.place)

    if layout.name == "mlt":
        fields = text.split(line.separator, 1)
        if (len(fields) < 2 and line.separator) or not fields or len(numbers) > count:
            raise ValueError(
                f"expected a script and a text after 8 numbers in {excerpt(line.whole)}"
            )
        text = "".join(fields[1:]).strip()
        if re.search(r'[,;\s"]', text[1:-1]):  # MLT has no quoting, but a spreadsheet may add it
            text = _unquoted(text)
    elif text.startswith("####") and (layout.marked or count == 28):
        text = text[4:].strip()
    elif _ends_in_mark(text, line.separator):
        text = DONT_CARE
    else:
        text = _unquoted(text)
    if text.rstrip(",;") == DONT_CARE:
        text = DONT_CARE
    score = numbers[count] if layout.scored else None
    return region_of(_polygon(line, layout, count), text, score=score, place=line.place)


def _ends_in_mark(text: str, separator: str | None) -> bool:
    """A column before the text, such as a language or a difficulty, must not hide the mark."""
    if DONT_CARE not in text or text.startswith('"'):
        return False
    return _unquoted(text.rsplit(separator, 1)[-1].strip()) == DONT_CARE


def _polygon(line: Line, layout: Layout, count: int) -> np.ndarray:
    if line.separator is None and all(0 <= number <= 1 for number in line.numbers[1:]):
        raise ValueError("holds fractions of the picture, as YOLO's labels do, and not pixels")
    if layout.name == "boxes":
        if len(line.numbers) >= 8:
            raise ValueError(f"has {len(line.numbers)} numbers, where the other lines are boxes")
        return shapes.box(*line.numbers[:4])
    points = np.array(line.numbers[:count]).reshape(-1, 2)
    if layout.name == "offsets":
        return points[2:] + points[0]
    return points[:, ::-1].copy() if layout.name == "yx" else points


def _polygon_count(line: Line, layout: Layout) -> int:
    count = coordinate_count(line, layout.has_text and not layout.scored)
    if not count:
        raise ValueError(f"expected x, y coordinates, not {excerpt(line.whole)}")
    if layout.scored or not line.tail or line.tail.startswith("####"):
        return count
    if len(line.numbers) % 2 and not _DIGIT_GROUPS.fullmatch(line.tail):
        raise ValueError(
            f"has {len(line.numbers)} coordinates, an odd number, before {excerpt(line.tail)}. "
            "If the last belongs to the text, put the text in double quotes"
        )
    is_cut_short = count < 6 and "," in line.tail
    if not line.tail.startswith('"') and (is_cut_short or _INNER_NUMBER.search(line.tail[:-1])):
        raise ValueError(
            f"the coordinates break off at {excerpt(line.tail)}. "
            "If that is all text, put it in double quotes"
        )
    return count

"""Total-Text's official labels, as text and as MATLAB cells."""

import re

import numpy as np

from . import shapes
from .faults import excerpt
from .files import LabelFile
from .names import picture_name
from .records import DONT_CARE, ImageLabels, Region, region_of

_RECORD = re.compile(
    r"x:\s*+\[\[([^\]]*+)\]\][\s,]++y:\s*+\[\[([^\]]*+)\]\][\s,]++"
    r"ornt:\s*+\[([^\]]*+)\][\s,]++transcriptions:\s*+\[(.*)\][\s,]*+"
)
_ESCAPE = re.compile(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|['\"\\])")


def read_text(file: LabelFile) -> list[ImageLabels]:
    entries: list[tuple[str, list[str]]] = []
    for place, line in file.lines():
        if line.startswith("x:") or not entries:
            entries.append((place, []))
        entries[-1][1].append(line)  # a long array continues on the next line

    record = _record(file)
    for place, lines in entries:
        with file.at(place):
            if not (match := _RECORD.fullmatch(" ".join(lines))):
                raise ValueError(
                    f"expected x, y, ornt and transcriptions, not {excerpt(' '.join(lines))}"
                )
            xs, ys = (axis.replace(",", " ").split() for axis in match.group(1, 2))
            polygon = shapes.points_from_axes(xs, ys)
            record.regions.append(_region(polygon, _string(match[4]), _string(match[3]), place))
    return [record]


def read_cells(file: LabelFile, rows: np.ndarray) -> list[ImageLabels]:
    record = _record(file)
    for number, row in enumerate(rows if rows.size else [], 1):
        with file.at(f"row {number}") as place:
            _, xs, _, ys, word, orientation = (cell.ravel() for cell in row)
            polygon = shapes.points_from_axes(xs, ys)
            record.regions.append(_region(polygon, "".join(word), "".join(orientation), place))
    return [record]


def _record(file: LabelFile) -> ImageLabels:
    return ImageLabels(picture_name(file.relative), frame="stored", format="total_text")


def _region(polygon: np.ndarray, word: str, orientation: str, place: str) -> Region:
    ignore = orientation == "#" or word == DONT_CARE or (word == "#" and not orientation)
    return region_of(polygon, word, ignore, place=place, marks=("#", DONT_CARE))


def _string(literal: str) -> str:
    """The value of a string as Python 2 printed it."""
    return _ESCAPE.sub(
        lambda escape: chr(int(escape[1][1:], 16)) if escape[1][1:] else escape[1],
        literal.strip().removeprefix("u")[1:-1],
    )

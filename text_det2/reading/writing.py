"""A picture's text as a file: plain, CSV or hOCR."""

import csv
import io
import re
from collections.abc import Callable
from functools import cache
from itertools import groupby

import jinja2
import numpy as np

from ..geometry.quads import axes
from ..runtime.result import Level
from .recognition import is_right_to_left
from .result import ReadInstance, ReadResult

_COLUMNS = "image page line left top right bottom score confidence unread text"
_FORMULA = re.compile(r"^(?=\s*['=+\-@＝＋－＠])")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_DESCENT = 0.2  # the share of a line's height that is taken to lie below its baseline


def to_txt(result: ReadResult, image: str = "", level: Level = "word") -> str:
    """In a video, each line starts with its frame's time and a tab."""
    start = "" if result.time is None else f"{_clock(result.time)}\t"
    return "".join(f"{start}{line}\n" for line in result.text.splitlines())


def _clock(seconds: float) -> str:
    minutes, rest = divmod(seconds, 60)
    return "{:02.0f}:{:02.0f}:{:06.3f}".format(*divmod(minutes, 60), rest)


def to_csv(result: ReadResult, image: str = "", level: Level = "word") -> str:
    """A row for each word or line. An apostrophe keeps a spreadsheet from running a text."""
    stream = io.StringIO()
    stream.write("\ufeff")  # without which Excel takes UTF-8 for a legacy encoding
    table = csv.writer(stream, quoting=csv.QUOTE_STRINGS)
    time = {} if result.time is None else {"time": result.time}
    table.writerow([*_COLUMNS.split(), *time])
    for number, (line, words) in enumerate(zip(result.lines, result.words_by_line, strict=True)):
        for read in [line] if level == "line" else words:
            row = [image, result.page, number, *read.box.tolist(), round(read.score, 4)]
            row += [round(read.confidence, 4), int(read.unread), read.text, *time.values()]
            table.writerow(_FORMULA.sub("'", v) if isinstance(v, str) else v for v in row)
    return stream.getvalue()


def to_hocr(result: ReadResult, image: str = "", level: Level = "word") -> str:
    """hOCR 1.2, which has both levels. Unread words are left out."""
    lines = [pair for pair in zip(result.lines, result.words_by_line, strict=True) if pair[0].text]
    paragraphs = groupby(lines, lambda pair: "rtl" if is_right_to_left(pair[0].text) else "ltr")
    quoted = image.replace("\\", "\\\\").replace('"', '\\"')
    page = _template().render(result=result, image=quoted, paragraphs=paragraphs)
    return _NOT_XML.sub("\ufffd", page)


WRITERS: dict[str, Callable[[ReadResult, str, Level], str]] = {
    "txt": to_txt,
    "csv": to_csv,
    "hocr": to_hocr,
}


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader(__package__, ".")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(bbox=_bbox, slant=_slant)
    return environment.get_template("hocr.html")


def _bbox(read: ReadInstance) -> str:
    return "bbox {} {} {} {}".format(*map(int, (*np.floor(read.box[:2]), *np.ceil(read.box[2:]))))


def _slant(line: ReadInstance) -> str:
    """A nearly level line's baseline, from its box's bottom left, or another's angle."""
    along, across = axes(line.quad)
    if abs(along[1]) >= along[0]:
        return f"textangle {round(np.degrees(np.arctan2(-along[1], along[0]))) % 360}"
    slope, (x, y) = along[1] / along[0], line.quad[3] - _DESCENT * across
    left, _, _, bottom = line.box
    return f"baseline {slope:.4f} {round(y + slope * (left - x) - bottom)}"

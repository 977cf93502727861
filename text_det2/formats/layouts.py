"""Telling apart the label formats whose lines are numbers, then perhaps a text.

One line rarely shows which it is, so the layout is decided once for a whole set of files.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from .faults import excerpt

LAYOUTS = ("boxes", "quads", "mlt", "polygons", "offsets", "msra_td500", "yx")

_SCRIPTS = frozenset(
    {"Arabic", "Bangla", "Chinese", "Hindi", "Japanese", "Korean", "Latin"}
    | {"Mixed", "None", "Symbols", "null"}
)
_NUMBER = r"[-+]?(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_FIRST_SEPARATOR = re.compile(rf"{_NUMBER}(?:\s*+([,;]))?")
_THOUSANDS = re.compile(r"(?<=[0-9]),0[0-9]{2}(?:,[0-9]{3}){0,3}(?:\.[0-9]+)?$")
_LEADING_NUMBERS = {
    ",": re.compile(rf"(?:\s*+{_NUMBER}\s*+(?:,|$))*+"),
    ";": re.compile(rf"(?:\s*+{_NUMBER}\s*+(?:;|$))*+"),
    None: re.compile(rf"(?:{_NUMBER}(?:\s++|$))*+"),
}


class Line(NamedTuple):
    """A line, taken apart as far as can be done without knowing the layout."""

    place: str
    whole: str
    separator: str | None  # None for white space
    numbers: list[float]  # the leading fields that are numbers, of which the last may be text
    tail: str  # what follows them

    def after(self, count: int) -> str:
        """All that follows the first `count` fields."""
        if count == len(self.numbers):
            return self.tail
        return "".join(self.whole.split(self.separator, count)[count:]).strip()


class Layout(NamedTuple):
    name: str
    scored: bool  # a confidence follows the coordinates
    has_text: bool
    marked: bool  # each text follows ####, as in CTW1500's newer labels


class UnclearLayout(ValueError):
    """The lines can be read in two ways. `line` is one that shows it."""

    def __init__(self, line: Line, readings: str) -> None:
        super().__init__(
            f"{excerpt(line.whole)} {readings}. Say which with --layout (--gt-layout or "
            "--pred-layout for `evaluate`); to train, `text-det2 convert` the labels that way first"
        )
        self.line = line


def split_line(place: str, text: str) -> Line:
    first = _FIRST_SEPARATOR.match(text)
    separator = first[1] if first else ","
    leading = _LEADING_NUMBERS[separator].match(text)
    head = leading[0] if leading else ""
    numbers = list(map(float, head.rstrip(",;").split(separator))) if head else []
    return Line(place, text, separator, numbers, text[len(head) :].strip())


def recognise(lines: list[Line], role: str | None, icdar_names: bool, name: str | None) -> Layout:
    """The layout of a set's lines. `role` is "truth", "detections", or None if not known."""
    lines = [line for line in lines if line.numbers]
    if name == "msra_td500" or (name is None and _most(lines, _is_msra)):
        return Layout("msra_td500", False, False, False)
    worded = any(line.tail for line in lines)
    scored = _is_scored(lines, role, worded)
    has_text = worded or (
        not scored
        and role != "detections"
        and (icdar_names or any(len(line.numbers) % 2 for line in lines))
    )
    marked = all(line.tail.startswith("####") for line in lines)
    return Layout(name or _name(lines, scored, has_text, icdar_names), scored, has_text, marked)


def coordinate_count(line: Line, has_text: bool) -> int:
    """How many of a polygon's leading numbers are its points, and not a text such as 1,500."""
    count = len(line.numbers) // 2 * 2
    if has_text and not line.tail.startswith(('"', "####")):
        head = line.whole.removesuffix(line.tail).rstrip(", ") if line.tail else line.whole
        if (not line.tail or line.tail[0].isdigit()) and (grouped := _THOUSANDS.search(head)):
            # 000 or 050 is no coordinate, so the text starts at or before it.
            before = line.whole.count(",", 0, grouped.start()) + 1
            count = max(before // 2 * 2, min(count, 6))
        if (count == 10 if line.tail else count >= 10) and _is_stray(line.numbers[:count]):
            count -= 2
    return count


def _is_stray(numbers: list[float]) -> bool:
    """Whether the last pair lies too far from the points before it to be one of them."""
    xs, ys = numbers[0:-2:2], numbers[1:-2:2]
    reach = max(max(xs) - min(xs), max(ys) - min(ys))
    x, y = numbers[-2:]
    return not (min(xs) - reach <= x <= max(xs) + reach and min(ys) - reach <= y <= max(ys) + reach)


def _most(lines: list[Line], test: Callable[[Line], object]) -> bool:
    return 2 * sum(bool(test(line)) for line in lines) > len(lines)


def _is_scored(lines: list[Line], role: str | None, worded: bool) -> bool:
    odd = [line.numbers[-1] for line in lines if len(line.numbers) % 2]
    if role == "detections":
        # Among scores, a word such as NaN is a fault, and does not make them all texts.
        scores = [last for last in odd if not worded or 0 < last < 1]
        return bool(odd) and (len(odd) == len(lines) or 2 * len(scores) > len(lines))
    return (
        role is None
        and len(odd) == len(lines)
        and all(0 <= last <= 1 for last in odd)
        and any(0 < last < 1 for last in odd)
    )


def _name(lines: list[Line], scored: bool, has_text: bool, icdar_names: bool) -> str:
    if offsets := [line for line in lines if _is_offsets(line)]:
        if _most(lines, lambda line: len(line.numbers) == 32):
            return "offsets"
        raise UnclearLayout(
            offsets[0], "is a box with CTW1500's offsets, or a polygon like the other lines"
        )
    if _most(lines, lambda line: len(line.numbers) in (4, 5)):
        return "boxes"
    if not scored and _most(lines, _is_mlt):
        return "mlt"
    longer = [
        line
        for line in lines
        if len(line.numbers) >= 10
        and coordinate_count(line, has_text) >= 10
        and not (has_text and len(line.numbers) == 10 and not line.tail)  # a quad and 1,500
    ]
    if longer and len(longer) < len(lines) and not scored and all(map(_may_be_quad, longer)):
        raise UnclearLayout(longer[0], "is five points and a number, or four points and a text")
    if longer and icdar_names and has_text and 10 * len(longer) < len(lines):
        raise UnclearLayout(longer[0], "is a polygon among quads, or has numbers in its text")
    if longer or (not icdar_names and any(len(line.numbers) < 8 for line in lines)):
        return "polygons"
    return "quads"


def _may_be_quad(line: Line) -> bool:
    return len(line.numbers) == 11 and not line.tail and line.numbers[:2] != line.numbers[8:10]


def _is_msra(line: Line) -> bool:
    numbers = line.numbers
    return line.separator is None and len(numbers) == 7 and numbers[1] in (0, 1) and not line.tail


def _is_mlt(line: Line) -> bool:
    fields = line.tail.split(line.separator, 1)
    return len(line.numbers) == 8 and len(fields) == 2 and fields[0].strip() in _SCRIPTS


def _is_offsets(line: Line) -> bool:
    """Whether the first two pairs are a box that the other 14, from its corner, roughly fill."""
    if len(line.numbers) != 32 or line.tail:
        return False
    left, top, right, bottom = line.numbers[:4]
    return all(
        side > 0 and abs(min(offsets)) <= side / 4 and abs(max(offsets) - side) <= side / 4
        for side, offsets in (
            (right - left, line.numbers[4::2]),
            (bottom - top, line.numbers[5::2]),
        )
    )

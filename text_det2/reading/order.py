"""The order of lines on a page whose script runs from the right."""

from dataclasses import replace

from ..geometry.instance import TextInstance
from ..layout.order import in_reading_order
from .recognition import is_right_to_left
from .words import ReadLine


def in_script_order(lines: list[ReadLine], width: int) -> list[ReadLine]:
    """Columns and cells from the right, if most letters are such as Arabic or Hebrew."""
    if not is_right_to_left("".join(line.whole.text for line in lines)):
        return lines
    mirrored = [[_mirrored(word, width) for word in line.words] for line in lines]
    line_of = {words[0]: line for words, line in zip(mirrored, lines, strict=True)}
    return [line_of[words[0]] for words in in_reading_order(mirrored)]


def _mirrored(word: TextInstance, width: int) -> TextInstance:
    """As in a mirror, and yet clockwise from the top left."""
    polygon, quad = (points * (-1, 1) + (width, 0) for points in (word.polygon, word.quad))
    return replace(word, polygon=polygon[::-1], quad=quad[[1, 0, 3, 2]])

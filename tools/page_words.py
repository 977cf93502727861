"""Word labels from the characters of a rendered page, for the tools that render pages."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from text_det2.formats import Region
from text_det2.geometry.quads import box_corners

type Box = tuple[float, float, float, float]  # left, top, right, bottom, in pixels

# Scripts written without spaces, and their punctuation. Korean has spaces.
UNSPACED = re.compile("[\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef]")
LEADER = re.compile("[.·…]{4,}")
SPACE = 0.17  # ems between two advances that part words
CLEAR_GAP = 0.6  # ems of blank that part a run of Chinese or Japanese
UNKNOWN = "\ufffd"


@dataclass(slots=True)
class Glyph:
    """A character, or several that are known to belong to one word."""

    text: str
    cell: Box  # its advance, by the font's height
    ink: Box
    em: float
    after_space: bool = False
    vertical: bool = False
    ignore: bool = False


def _gap(first: Box, second: Box, axis: int) -> float:
    """The blank between two boxes along an axis; negative where they overlap."""
    return max(first[axis], second[axis]) - min(first[axis + 2], second[axis + 2])


def _continues(last: Glyph, glyph: Glyph, is_leader: bool) -> bool:
    along, em = int(glyph.vertical), max(last.em, glyph.em)
    if last.vertical != glyph.vertical:
        return False
    if _gap(last.cell, glyph.cell, 1 - along) > -0.3 * min(last.em, glyph.em):
        return False
    if is_leader:
        return _gap(last.cell, glyph.cell, along) < em
    if glyph.after_space:
        return False
    unspaced = [bool(UNSPACED.match(letter)) for letter in (last.text[-1], glyph.text[0])]
    if any(unspaced) and _gap(last.ink, glyph.ink, along) >= CLEAR_GAP * em:
        return False
    return all(unspaced) or _gap(last.cell, glyph.cell, along) < SPACE * em


def group_words(glyphs: list[Glyph]) -> list[list[Glyph]]:
    """Parts glyphs, given in reading order, into words. A row of dots is one of its own."""
    leaders = [False] * len(glyphs)
    for match in LEADER.finditer("".join(g.text if len(g.text) == 1 else "x" for g in glyphs)):
        leaders[match.start() : match.end()] = [True] * len(match[0])
    words: list[list[Glyph]] = []
    for i, glyph in enumerate(glyphs):
        if i and leaders[i] == leaders[i - 1] and _continues(glyphs[i - 1], glyph, leaders[i]):
            words[-1].append(glyph)
        else:
            words.append([glyph])
    return words


def is_letter_spaced(words: list[list[Glyph]]) -> bool:
    """Whether words fell apart, as in listings that spread their letters over a grid."""
    spread = (
        all(
            a.text.isascii() and _gap(a.cell, b.cell, int(a.vertical)) > 0.03 * a.em
            for a, b in itertools.pairwise(word)
        )
        for word in words
        if len(word) >= 4 and word[0].text.isalpha()
    )
    if sum(spread) >= 2:
        return True
    line = " ".join("".join(glyph.text for glyph in word) for word in words)
    return bool(re.search(r"( [a-z]){4} ", line)) or len(re.findall(r"\w \. (?=\w)", line)) >= 3


def text_ink(picture: np.ndarray, without_text: np.ndarray) -> np.ndarray:
    """(H, W): how much the text changes each pixel of an RGB picture."""
    red, green, blue = cv2.split(cv2.absdiff(picture, without_text))
    return cv2.max(cv2.max(red, green), blue)


def shrink_to_ink(box: Box, ink: np.ndarray) -> Box | None:
    """The bounds of the ink in a box, or None if it has none."""
    left, top, right, bottom = (max(0, round(value)) for value in box)
    patch = ink[top:bottom, left:right]
    if not patch.size or (strongest := int(patch.max())) < 12:
        return None
    x, y, width, height = cv2.boundingRect((patch > strongest // 6).view(np.uint8))
    return left + x, top + y, left + x + width, top + y + height


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def grown(box: Box, x: float, y: float) -> Box:
    return box[0] - x, box[1] - y, box[2] + x, box[3] + y


def dont_care(box: Box) -> Region:
    return Region(box_corners(np.array(box, float)), ignore=True)


def label_word(word: list[Glyph], ink: np.ndarray, margin: float = 0) -> Region | None:
    """None for a word without ink. One that the picture's edge cuts is don't-care."""
    box = shrink_to_ink(grown(union(glyph.ink for glyph in word), margin, margin), ink)
    if box is None:
        return None
    text = "".join(glyph.text for glyph in word)
    is_cut = min(box[:2]) == 0 or box[2] == ink.shape[1] or box[3] == ink.shape[0]
    is_legible = any(map(str.isalnum, text)) and UNKNOWN not in text
    ignore = is_cut or not is_legible or any(glyph.ignore for glyph in word)
    return Region(box_corners(np.array(box, float)), text, ignore)


def unlabelled_ink(ink: np.ndarray, regions: list[Region]) -> int:
    """How many pixels of plain ink lie in no region."""
    stray = ink > 64
    for region in regions:
        left, top, right, bottom = region.polygon[[0, 2]].ravel().astype(int).tolist()
        stray[max(top, 0) : bottom, max(left, 0) : right] = False
    return int(np.count_nonzero(stray))

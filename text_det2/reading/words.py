"""Sharing a line's transcript among its words, and judging whether each was read."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ..geometry.centre_lines import bent_centre_line
from ..geometry.instance import TextInstance
from ..geometry.quads import axes
from .recognition import Transcript, confidence_of, is_right_to_left, text_of
from .result import ReadInstance

_LEAST_CONFIDENCE = 0.5
# Letters for each height of a word's length. Print has about two, and a spaced-out sign fewer,
# but that reads with confidence.
_LEAST_FILL, _LEAST_DOUBTFUL_FILL, _DOUBTFUL = 0.4, 1.0, 0.8
_SPACE = 0.2  # the least gap between boxes, in heights
_STRAY = 2  # so many characters at a token's end may seem to lie in the next word's box


class Line(NamedTuple):
    whole: TextInstance
    words: Sequence[TextInstance]  # from the left of its crop to the right

    @classmethod
    def of(cls, whole: TextInstance, words: Sequence[TextInstance]) -> "Line":
        """The words may come from the right, as those of an Arabic line that was read before."""
        quads = np.stack([word.quad for word in words])
        steps = np.diff(quads.mean(axis=1), axis=0)
        return cls(whole, words[::-1] if (steps * axes(quads[1:])[0]).sum() < 0 else words)


class ReadLine(NamedTuple):
    whole: ReadInstance
    words: list[ReadInstance]  # in reading order


def read_line(line: Line, transcript: Transcript, margin: float) -> ReadLine:
    """The line, given the transcript of its crop, which has `margin` text heights around it."""
    boundaries, is_spaced = _boundaries(line, margin)
    owners = _owners(transcript, boundaries, len(line.words))
    shares: dict[int, Transcript] = {}  # in the order in which they are read
    for token, indices in zip(transcript, owners, strict=True):
        for index in dict.fromkeys(indices):
            part = [c for c, owner in zip(token, indices, strict=True) if owner == index]
            shares.setdefault(index, []).append(part)
    words = [_read_word(word, shares.get(index, [])) for index, word in enumerate(line.words)]
    text = ""
    for token, indices in zip(transcript, owners, strict=True):
        for character, before, index in zip(token, indices[:1] + indices, indices, strict=False):
            # A recogniser leaves out spaces that the boxes show. Chinese and Japanese have none.
            if index != before and is_spaced[min(before, index)] and not _is_wide(character.text):
                text += "" if character.text in ".,_@" or text.endswith(("_", "@")) else " "
            text += " " if words[index].unread else character.text
        text += " "
    text = " ".join(text.split())
    if is_right_to_left(text):  # where Latin words and numbers still run from the left
        in_turn = iter(shares)
        words = [words[next(in_turn) if i in shares else i] for i in reversed(range(len(words)))]
    is_unread = any(word.unread for word in words)
    return ReadLine(ReadInstance.at(line.whole, text, confidence_of(transcript), is_unread), words)


def joined(line: Line, parts: list[ReadLine]) -> ReadLine:
    """The line, given each of its words read as a line of its own."""
    words = [part.words[0] for part in parts]
    if is_right_to_left("".join(word.text for word in words)):
        words.reverse()
    text = ""
    for word in words:
        is_unspaced = not (text and word.text) or (_is_wide(text[-1]) and _is_wide(word.text))
        text += word.text if is_unspaced else f" {word.text}"
    confidence = float(np.mean([word.confidence for word in words]))
    is_unread = any(word.unread for word in words)
    return ReadLine(ReadInstance.at(line.whole, text, confidence, is_unread), words)


def _boundaries(line: Line, margin: float) -> tuple[np.ndarray, np.ndarray]:
    """Where in the line's crop each word gives way to the next, and whether a space lies there."""
    if len(line.words) == 1:
        return np.empty(0), np.empty(0, bool)
    quad = line.whole.quad
    if bent := bent_centre_line(line.whole.polygon, quad):
        path, height = shapely.LineString(bent.points), bent.thickness
    else:
        path = shapely.LineString([(quad[0] + quad[3]) / 2, (quad[1] + quad[2]) / 2])
        height = float(np.linalg.norm(axes(quad)[1]))
    corners = shapely.points([word.quad for word in line.words])
    along = np.sort(shapely.line_locate_point(path, corners), axis=1)
    ends, starts = along[:-1, 2:].mean(axis=1), along[1:, :2].mean(axis=1)
    middles = np.maximum.accumulate(ends + starts) / 2
    positions = (middles + margin * height) / (path.length + 2 * margin * height)
    return positions, starts - ends > _SPACE * height


def _owners(transcript: Transcript, boundaries: np.ndarray, count: int) -> list[list[int]]:
    """The word of each character of each token. Positions are rough, so spaces count for more."""
    owners = [boundaries.searchsorted([c.position for c in token]).tolist() for token in transcript]
    middles = [indices[len(indices) // 2] for indices in owners]
    if len(set(middles)) == len(middles) == count:
        return [[middle] * len(token) for middle, token in zip(middles, transcript, strict=True)]
    taken = set(middles)
    for indices, middle in zip(owners, middles, strict=True):
        sizes = Counter(indices)
        homes = [i for i in sizes if i == middle or i not in taken or sizes[i] > _STRAY]
        indices[:] = [min(homes, key=lambda home: abs(home - index)) for index in indices]
    return owners


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character[0]) in ("W", "F")


def _read_word(word: TextInstance, transcript: Transcript) -> ReadInstance:
    text, confidence = text_of(transcript), confidence_of(transcript)
    length, height = np.linalg.norm(axes(word.quad), axis=1)
    # A recogniser drops the letters that it lacks, and is sure of the rest.
    letters = len(text) + sum(map(_is_wide, text))
    fill = _LEAST_DOUBTFUL_FILL if confidence < _DOUBTFUL else _LEAST_FILL
    is_unread = confidence < _LEAST_CONFIDENCE or bool(letters < fill * (length / height - 1))
    return ReadInstance.at(word, "" if is_unread else text, confidence, is_unread)

"""Which words a regular expression matches, in text that may have been read a little wrongly."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate, product, takewhile

import numpy as np
import shapely

from ..errors import InputError
from ..geometry.quads import axes
from .result import ReadInstance, ReadResult

type Token = tuple[str, list[ReadInstance]]  # its text, and the words that hold it

_LOOKALIKES = [
    {},
    str.maketrans("OoIl|SB", "0011158"),
    str.maketrans("01", "Ol"),
    str.maketrans("01l,–—−", "OII.---"),
]
_MOST_PIECES = 4  # into which false spaces or the ends of lines may have broken one string
_LEADING = 1.6  # in heights, from one line of a paragraph to the next, give or take one
_SEAM = re.compile(r"[-.@_/] | [-.@_/]")
_CODE = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]|\w[.@_]\w")  # which no plain word has


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Case is ignored, since c and C or s and S differ only in size."""
    try:
        compiled = re.compile(unicodedata.normalize("NFC", pattern), re.IGNORECASE | re.MULTILINE)
    except re.error as error:
        raise InputError(f"{pattern!r} is no regular expression: {error}") from error
    if not pattern:
        raise InputError("The regular expression is empty, and would hide nothing.")
    return compiled


def matching_words(result: ReadResult, patterns: list[re.Pattern[str]]) -> set[ReadInstance]:
    """The words of each token that a match touches. A token is what stands between two spaces."""
    lines = [[*_tokens(*pair)] for pair in zip(result.lines, result.words_by_line, strict=True)]
    # In reading order, a menu's line may come between two of a paragraph.
    passages = [lines, *([lines[a], lines[b]] for a, b in _stacked(result.lines) if b != a + 1)]
    return {word for passage in passages for word in _matching(passage, patterns)}


def _stacked(lines: list[ReadInstance]) -> list[list[int]]:
    """The indices of each line and of one that stands right under it."""
    quads = np.reshape([line.quad for line in lines], (-1, 4, 2))
    under = shapely.polygons(quads + _LEADING * axes(quads)[1][:, None])
    pairs = shapely.STRtree(shapely.polygons(quads)).query(under, "intersects")
    return pairs.T.tolist()


def _matching(lines: list[list[Token]], patterns: list[re.Pattern[str]]) -> set[ReadInstance]:
    tokens, owners, breaks = [], [], []
    for pairs in lines:
        if pairs:
            tokens += [token for token, _ in pairs]
            owners += [held for _, held in pairs]
            breaks += [" "] * (len(pairs) - 1) + ["\n"]
    is_hit = np.zeros(len(tokens), bool)
    plain = [unicodedata.normalize("NFKC", token) for token in tokens]
    readings = [tokens, *([token.translate(table) for token in plain] for table in _LOOKALIKES)]
    for pattern, reading in product(patterns, readings):
        is_whole = _touched(pattern, reading, breaks)
        is_whole |= _touched(pattern, reading, [" "] * len(tokens))
        is_hit |= _with_pieces(pattern, reading, is_whole, tokens)
    return {word for index in np.flatnonzero(is_hit) for word in owners[index]}


def _tokens(line: ReadInstance, words: list[ReadInstance]) -> Iterator[Token]:
    """A line's tokens, each with its words. Boxes may part a token, or hold several."""
    letters = [(letter, word) for word in words for letter in "".join(word.text.split())]
    tokens = line.text.split()
    is_aligned = "".join(tokens) == "".join(letter for letter, _ in letters)
    for token, end in zip(tokens, accumulate(map(len, tokens)), strict=True):
        yield token, [word for _, word in letters[end - len(token) : end]] if is_aligned else words


def _touched(pattern: re.Pattern[str], tokens: list[str], breaks: list[str]) -> np.ndarray:
    pieces = [token + after for token, after in zip(tokens, breaks, strict=True)]
    bounds, is_touched = np.cumsum([0, *map(len, pieces)]), np.zeros(len(tokens), bool)
    for match in pattern.finditer("".join(pieces)):
        if match[0].strip():
            start = match.end() - len(match[0].lstrip())
            first, last = bounds.searchsorted([start, match.end() - 1], "right") - 1
            is_touched[first : last + 1] = True
    return is_touched


def _with_pieces(
    pattern: re.Pattern[str], tokens: list[str], is_whole: np.ndarray, as_read: list[str]
) -> np.ndarray:
    """Also the tokens that match once they are joined, with as few others as will do."""
    is_hit = is_whole.copy()
    for at in range(1, len(tokens)):  # one false space, in a match that has true ones too
        if not (is_whole[at - 1] or is_whole[at]):
            start = max(at - _MOST_PIECES, 0)
            near = tokens[start : at + _MOST_PIECES]
            breaks = [" " * (index != at - 1) for index in range(start, start + len(near))]
            touched = _touched(pattern, near, breaks)
            if touched[at - start - 1] and touched[at - start]:
                is_hit[start : start + len(near)] |= touched
    for count in range(2, _MOST_PIECES + 1):
        was_hit = is_hit.tolist()
        for start in range(len(tokens) - count + 1):
            pieces = tokens[start : start + count]
            if not any(was_hit[start : start + count]) and _spans(pattern, pieces):
                is_hit[start : start + count] = True
    # What matches may yet be only a part, as smith@example.com is after "john.".
    waiting = np.flatnonzero(is_hit).tolist()
    while waiting:
        index = waiting.pop()
        for other in (index - 1, index + 1):
            if 0 <= other < len(tokens) and not is_hit[other]:
                left, right = tokens[min(index, other)], tokens[max(index, other)]
                is_odd = _SEAM.search(f"{left[-1]} {right[0]}") or _CODE.search(as_read[other])
                ends = (other + (index - other) * far for far in range(1, 2 * _MOST_PIECES))
                hits = takewhile(lambda end: 0 <= end < len(tokens) and is_hit[end], ends)
                runs = (tokens[min(end, other) : max(end, other) + 1] for end in hits)
                if is_odd and any(_spans(pattern, run) for run in runs):
                    is_hit[other] = True
                    waiting.append(other)
    return is_hit


def _spans(pattern: re.Pattern[str], pieces: list[str]) -> bool:
    """Whether a match runs from the first piece to the last. An underline hides underscores."""
    for text in ("".join(pieces), "_".join(pieces)):
        for match in pattern.finditer(text):
            if match.start() < len(pieces[0]) and match.end() > len(text) - len(pieces[-1]):
                return True
    return False

"""Reading a picture's lines: one try for each, and further ones for the doubtful."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from ..geometry.crops import straighten
from ..geometry.instance import TextInstance
from ..geometry.quads import axes
from .recognition import Recogniser, Transcript, is_right_to_left, text_of
from .words import Line, ReadLine, joined, read_line

# In text heights. A sign's few words have less exact boxes than a line of print, and more room.
_MARGIN, _WIDE_MARGIN, _LONGEST_SIGN = 0.2, 0.32, 8
_APART_COST = 0.02  # of confidence: a word alone has no context to contradict it
_TURN_COST = 0.1  # upside down, 6, 8, N and O still read well
_TURNED_BELOW = 0.85
# The rest are in heights of their line.
_LONGEST_SIDEWAYS = 1.5  # a word as short as this may lie on its side
_LONGEST_PIECE = 80  # this bounds a recogniser's memory
# A round of further tries may be this long, plus this share of the first. Without a limit, a page
# in a script that the recogniser lacks would be read three times over.
_RETRY_LENGTH, _RETRY_SHARE = 20, 0.1


class _Try(NamedTuple):
    number: int  # of the line
    line: Line
    margin: float
    cost: float = 0.0
    is_apart: bool = False  # each word is read from a crop of its own

    @property
    def parts(self) -> list[Line]:
        return [Line(word, [word]) for word in self.line.words] if self.is_apart else [self.line]


def read_lines(
    recogniser: Recogniser, image: np.ndarray, lines: list[Line], sure_score: float
) -> list[ReadLine]:
    """Each line of an (H, W, 3) picture, read. One without a word of `sure_score` has one try."""

    def read(tries: list[_Try], is_retry: bool) -> list[ReadLine]:
        parts = [(part, t.margin) for t in tries for part in t.parts]
        crops = [straighten(image, p.whole.polygon, p.whole.quad, margin) for p, margin in parts]
        pairs = zip(parts, _transcribe(recogniser, crops, is_retry), strict=True)
        outcomes = (read_line(part, transcript, margin) for (part, margin), transcript in pairs)
        return [
            joined(t.line, [*islice(outcomes, len(t.parts))]) if t.is_apart else next(outcomes)
            for t in tries
        ]

    first = [
        _Try(number, line, _WIDE_MARGIN if _aspect(line) < _LONGEST_SIGN else _MARGIN)
        for number, line in enumerate(lines)
    ]
    best = read(first, is_retry=False)
    merits = [_merit(line) for line in best]
    allowance = _RETRY_LENGTH + _RETRY_SHARE * sum(map(_aspect, lines))
    sure = [t for t in first if any(word.score >= sure_score for word in t.line.words)]
    rounds = (_cropped_anew, recogniser.sure), (_turned, min(recogniser.sure, _TURNED_BELOW))
    for variants, enough in rounds:
        tries = [other for t in sure if merits[t.number] < enough for other in variants(t)]
        tries.sort(key=lambda t: _aspect(t.line))
        lengths = np.cumsum([_aspect(t.line) for t in tries])
        tries = tries[: max(int(lengths.searchsorted(allowance)), 1)]
        for t, outcome in zip(tries, read(tries, is_retry=True), strict=True):
            if (merit := _merit(outcome) - t.cost) > merits[t.number]:
                best[t.number], merits[t.number] = outcome, merit
    return best


def _aspect(line: Line) -> float:
    length, height = np.linalg.norm(axes(line.whole.quad), axis=1)
    return float(length / height)


def _merit(line: ReadLine) -> float:
    """The mean confidence along a line, with none for what is unread."""
    lengths = np.linalg.norm(axes(np.stack([word.quad for word in line.words]))[0], axis=1)
    confidences = [0 if word.unread else word.confidence for word in line.words]
    return float(np.average(confidences, weights=lengths))


def _cropped_anew(first: _Try) -> Iterator[_Try]:
    if len(first.line.words) > 1:  # they may differ in size, or stand in a ring
        yield first._replace(margin=_WIDE_MARGIN, cost=_APART_COST, is_apart=True)
    else:
        yield first._replace(margin=_MARGIN if first.margin == _WIDE_MARGIN else _WIDE_MARGIN)


def _turned(first: _Try) -> Iterator[_Try]:
    line = first.line
    is_stubby = len(line.words) == 1 and _aspect(line) < _LONGEST_SIDEWAYS
    for turns in (1, 2, 3) if is_stubby else (2,):
        words = [_restarted(word, turns) for word in reversed(line.words)]
        yield first._replace(line=Line(_restarted(line.whole, turns), words), cost=_TURN_COST)


def _restarted(text: TextInstance, turns: int) -> TextInstance:
    return replace(text, quad=np.roll(text.quad, turns, axis=0))


def _transcribe(
    recogniser: Recogniser, crops: list[np.ndarray], is_retry: bool
) -> list[Transcript]:
    """A very long crop is read in pieces."""
    if not crops:
        return []
    spans = [list(pairwise(_cuts(crop))) for crop in crops]
    pieces = [crop[:, a:b] for crop, ends in zip(crops, spans, strict=True) for a, b in ends]
    answers, transcripts = iter(recogniser(pieces, is_retry)), []
    for crop, ends in zip(crops, spans, strict=True):
        parts = [_placed(next(answers), a / crop.shape[1], b / crop.shape[1]) for a, b in ends]
        if len(parts) > 1 and is_right_to_left("".join(map(text_of, parts))):
            parts.reverse()
        transcripts.append([token for part in parts for token in part])
    return transcripts


def _cuts(crop: np.ndarray) -> list[int]:
    """Both ends of a crop, and between them the middles of spaces."""
    (height, width), cuts = crop.shape[:2], [0]
    while width - cuts[-1] > _LONGEST_PIECE * height:
        start = cuts[-1] + _LONGEST_PIECE * height // 2
        ink = crop[:, start : start + 20 * height].mean(axis=2).std(axis=0)
        window = np.hanning(height // 2 + 3)
        cuts.append(start + int(np.convolve(ink, window, "valid").argmin()) + len(window) // 2)
    return [*cuts, width]


def _placed(transcript: Transcript, left: float, right: float) -> Transcript:
    return [
        [c._replace(position=left + c.position * (right - left)) for c in token]
        for token in transcript
    ]

"""Which way up a page is, and each sign in a scene, from a classifier's view of a few words."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..geometry.instance import TextInstance
from ..geometry.quads import axes, side_lengths, started_along
from .direction import QUARTERS, reversed_word, unit
from .strips import strip_of

# From (N, H, W) strips to the (N, 4) log-probabilities that the letters' tops face a strip's top,
# right, bottom or left. The second and the last are letters stacked one under another.
type Classifier = Callable[[np.ndarray], np.ndarray]

_VOTERS = 16
_QUORUM = 8  # this many parallel words are a page, whose lines all run one way
_DISSENT = 0.15  # unless more than this share of them surely run the other
_MAJORITY = 0.7
_ASKED_PER_LINE = 3
_ELONGATED = 1.5
_LONG_ENOUGH = 3.0
# Log-odds. Level text is seldom upside down, while steep text runs up nearly as often as down.
_SURE, _SURE_OF_STEEP = 6.0, 1.5
_SLIGHT, _LIKELY = 1.2, 2.0
_LOUDEST = 9.0  # no word counts for more


class Ballot:
    """The classifier's opinions of one picture's words. It sees each word once at most."""

    def __init__(
        self, image: np.ndarray, words: Sequence[TextInstance], classify: Classifier
    ) -> None:
        self._image, self._classify = image, classify
        self._seen: dict[bytes, tuple[np.ndarray, np.ndarray]] = {}
        self._is_sparse = len(words) <= _VOTERS
        shuffled = np.random.default_rng(0).permutation(len(words))
        aspects = _aspects(words)[shuffled].clip(max=_LONG_ENOUGH)
        voters = shuffled[np.argsort(-aspects, kind="stable")[:_VOTERS]]
        self._alongs, self._scores = self._opinions([words[index] for index in voters])

    def _opinions(self, words: Sequence[TextInstance]) -> tuple[np.ndarray, np.ndarray]:
        """The (N, 2) unit vectors along the words' strips, and the strips' (N, 4) scores."""
        keys = [word.polygon.tobytes() for word in words]
        new = {key: word for key, word in zip(keys, words, strict=True) if key not in self._seen}
        if new:
            quads = np.stack([word.quad for word in new.values()])
            length, height = np.linalg.norm(axes(quads), axis=2)
            quads[height > length] = np.roll(quads[height > length], -1, axis=1)
            pairs = zip(new.values(), quads, strict=True)
            strips = np.stack([strip_of(self._image, word.polygon, quad) for word, quad in pairs])
            scores = self._classify(strips).clip(min=-_LOUDEST)
            self._seen.update(zip(new, zip(_directions(quads), scores, strict=True), strict=True))
        alongs, scores = map(np.stack, zip(*(self._seen[key] for key in keys), strict=True))
        return alongs, scores

    def page_turn(self) -> int:
        """By how many quarters the picture's text is turned clockwise: 0 unless that is clear."""
        quarters = (self._alongs @ QUARTERS.T).argmax(axis=1)
        by_turn = np.take_along_axis(self._scores, (np.arange(4) - quarters[:, None]) % 4, axis=1)
        totals = by_turn.sum(axis=0)
        turn = int(totals.argmax())
        lead = by_turn[:, turn] - by_turn[:, 0]
        is_majority = (lead > _LIKELY).sum() > _MAJORITY * (np.abs(lead) > _LIKELY).sum()
        # Words in one blurred sign all lean the same way, so slight leanings must not add up.
        clear_lead = lead - lead.clip(-_SLIGHT, _SLIGHT)
        return turn if is_majority and clear_lead.sum() > _SURE else 0

    def turned_lines(self, lines: list[list[TextInstance]], turn: int) -> list[list[TextInstance]]:
        """The lines, with those that surely run the other way reversed. A page's stay as one."""
        directions = _directions(np.stack([line[len(line) // 2].quad for line in lines]))
        cosines = directions @ self._alongs.T
        is_parallel = np.abs(cosines) > 0.9
        dissenters = (is_parallel & (np.sign(cosines) * _forwards(self._scores) < -_SURE)).sum(1)
        parallel = is_parallel.sum(axis=1)
        lines = list(lines)
        unsettled = np.flatnonzero((parallel < _QUORUM) | (dissenters > _DISSENT * parallel))
        asked = {index: _longest(lines[index]) for index in unsettled}
        if words := [word for longest in asked.values() for word in longest]:
            self._opinions(words)  # in one batch
        for index, longest in asked.items():
            if longest:
                is_steep = abs(directions[index] @ QUARTERS[turn]) < 0.5
                is_upside_down = directions[index] @ QUARTERS[0] < -0.87
                needed = _SURE if not is_steep else -_LIKELY if is_upside_down else _SURE_OF_STEEP
                lines[index] = self._turned(lines[index], longest, needed)
            elif self._is_sparse and len(lines[index]) == 1:
                lines[index] = [self._stood_up(lines[index][0])]
        return lines

    def _turned(
        self, line: list[TextInstance], asked: list[TextInstance], needed: float
    ) -> list[TextInstance]:
        alongs, scores = self._opinions(asked)
        signs = np.sign((alongs * _directions(np.stack([w.quad for w in asked]))).sum(axis=1))
        backwards = -signs * _forwards(scores)
        if backwards.sum() <= needed or backwards.min() < -_SURE:
            return line
        return [reversed_word(word) for word in reversed(line)]

    def _stood_up(self, word: TextInstance) -> TextInstance:
        """What its shape took for one tall letter may be a short word on its side."""
        if _aspects([word])[0] < _ELONGATED:
            return word
        (along,), (scores,) = self._opinions([word])
        best, second = np.argsort(-scores)[:2]
        if best % 2 or scores[best] - scores[second] < _SURE:
            return word
        quad = started_along(word.quad[None], (1 - best) * along[None])[0]
        return replace(word, quad=quad)


def _aspects(words: Sequence[TextInstance]) -> np.ndarray:
    long, short = side_lengths(np.stack([word.quad for word in words]))
    return long / (short + 1e-9)


def _directions(quads: np.ndarray) -> np.ndarray:
    return unit(axes(quads)[0])


def _forwards(scores: np.ndarray) -> np.ndarray:
    """The log-odds that the text runs from each strip's left, whether level or stacked."""
    return np.logaddexp(scores[:, 0], scores[:, 3]) - np.logaddexp(scores[:, 1], scores[:, 2])


def _longest(line: list[TextInstance]) -> list[TextInstance]:
    """The few words of a line that best show which way it runs."""
    length, height = np.linalg.norm(axes(np.stack([word.quad for word in line])), axis=2)
    longest = np.argsort(-length)[:_ASKED_PER_LINE]
    return [line[index] for index in longest if length[index] > _ELONGATED * height[index]]

"""What was read in one picture."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from ..geometry.instance import TextInstance
from ..geometry.quads import axes
from ..runtime.result import Level, TextResult


@dataclass(frozen=True, eq=False)
class ReadInstance(TextInstance):
    """A word or a line with its text. `score` is the detector's, and `confidence` the reader's."""

    text: str
    confidence: float
    unread: bool  # an unread word has no text, and a line is unread if any of its words is

    @classmethod
    def at(cls, found: TextInstance, text: str, confidence: float, unread: bool) -> Self:
        return cls(found.polygon, found.quad, found.score, text, confidence, unread)


class ReadResult(TextResult):
    """A TextResult whose words and lines are ReadInstances. `lines[i]` holds `words_by_line[i]`."""

    instances: list[ReadInstance]  # type: ignore[assignment]
    words_by_line: list[list[ReadInstance]]  # type: ignore[assignment]
    lines: list[ReadInstance]  # type: ignore[assignment]

    def __init__(
        self, found: TextResult, lines: list[ReadInstance], words_by_line: list[list[ReadInstance]]
    ) -> None:
        vars(self).update(vars(found))  # the picture, and its place in its file
        self.lines, self.words_by_line = lines, words_by_line
        self.instances = [word for words in words_by_line for word in words]

    @property
    def text(self) -> str:
        """The lines in reading order. A tab joins those of one row, as an item and its price."""
        lines = [line for line in self.lines if line.text]
        breaks = ["\t" if _share_a_row(*pair) else "\n" for pair in pairwise(lines)]
        return "".join(start + line.text for start, line in zip(["", *breaks], lines, strict=False))

    @property
    def unread(self) -> list[ReadInstance]:
        """The words that were found, and could not be read."""
        return [word for word in self.instances if word.unread]

    def at_level(self, level: Level) -> list[ReadInstance]:  # type: ignore[override]
        return super().at_level(level)  # type: ignore[return-value]

    def to_dict(self, level: Level = "word") -> dict[str, Any]:
        """The size and the instances, as `text-det2 read --json` prints them."""
        record = super().to_dict(level)
        for fields, read in zip(record["instances"], self.at_level(level), strict=True):
            fields.update(text=read.text, confidence=round(read.confidence, 4), unread=read.unread)
        return record


def _share_a_row(first: TextInstance, second: TextInstance) -> bool:
    quads = np.stack([first.quad, second.quad])
    along, across = axes(quads)
    lengths, heights = np.linalg.norm([along, across], axis=2)
    x, y = along.sum(axis=0) / (np.linalg.norm(along.sum(axis=0)) + 1e-9)
    step = quads[1].mean(axis=0) - quads[0].mean(axis=0)
    is_beside = abs(step @ (x, y)) > 0.4 * lengths.sum()
    return bool(is_beside and abs(step @ (-y, x)) < 0.5 * heights.min())

"""What a recogniser gives for a crop, and how a user's function becomes a recogniser."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ..errors import InputError

UserFunction = Callable[[list[np.ndarray]], Sequence[str | tuple[str, float]]]


class Character(NamedTuple):
    text: str
    position: float  # of its middle, from 0 at the crop's left to 1 at its right
    confidence: float


Token = list[Character]  # what stands between two spaces
Transcript = list[Token]  # in the order in which it is read, whichever way the script runs


class Recogniser(Protocol):
    sure: float  # a line that is read with less confidence gets further tries
    trusted: float  # redaction hides a word that is read with less

    def __call__(self, crops: list[np.ndarray], is_retry: bool) -> list[Transcript]:
        """A transcript of each (H, W, 3) RGB crop of one level line."""


def text_of(transcript: Transcript) -> str:
    return " ".join("".join(character.text for character in token) for token in transcript)


def confidence_of(transcript: Transcript) -> float:
    confidences = [character.confidence for token in transcript for character in token]
    return sum(confidences) / len(confidences) if confidences else 0.0


def is_right_to_left(text: str) -> bool:
    """Whether most letters are of a script such as Arabic or Hebrew."""
    counts = Counter(map(unicodedata.bidirectional, text))
    return counts["R"] + counts["AL"] > counts["L"]


def spread(text: str, left: float, right: float, confidence: float) -> Transcript:
    """A transcript whose characters stand at even steps, for want of their true positions."""
    text = " ".join(text.split())
    if is_right_to_left(text):
        left, right = right, left
    positions = iter(np.linspace(left, right, 2 * len(text) + 1)[1::2].tolist())
    transcript = []
    for token in text.split():
        transcript.append([Character(letter, next(positions), confidence) for letter in token])
        next(positions, None)
    return transcript


@dataclass
class UserRecogniser:
    """Calls a function that gives a text, or a text and a confidence, for each crop of a list."""

    function: UserFunction
    sure: float = 0.0  # its confidences have no known scale, and a call may be dear
    trusted: float = 0.9

    def __call__(self, crops: list[np.ndarray], is_retry: bool) -> list[Transcript]:
        answers = self.function(crops)
        if isinstance(answers, str) or len(answers := list(answers)) != len(crops):
            raise TypeError(
                f"The reader must give a list of {len(crops)} texts, one for each crop."
            )
        transcripts = []
        for answer in answers:
            text, confidence = (answer, 1.0) if isinstance(answer, str) else answer
            if not 0 <= confidence <= 1:
                raise InputError(f"The reader's confidence must be from 0 to 1, not {confidence}.")
            transcripts.append(spread(text, 0, 1, float(confidence)))
        return transcripts

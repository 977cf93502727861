"""Words into lines, their direction, and reading order."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ..geometry.instance import TextInstance
from .direction import directed
from .lines import group_lines
from .order import in_reading_order
from .specks import are_specks
from .voting import Ballot, Classifier


def arrange(
    words: Sequence[TextInstance], image: np.ndarray, classify: Classifier
) -> tuple[list[list[TextInstance]], list[TextInstance]]:
    """Puts a picture's words in reading order, with each quad starting at its top left.

    Args:
        words: as `finish` gives them.
        image: their (H, W, 3) RGB picture.
        classify: tells which side of a word is its top.

    Returns:
        The words, line by line, and those that are specks of noise and belong to no line.
    """
    is_speck = are_specks(image, words)
    specks, words = list(compress(words, is_speck)), list(compress(words, ~is_speck))
    if not words:
        return [], specks
    ballot = Ballot(image, words, classify)
    turn = ballot.page_turn()
    lines = ballot.turned_lines(group_lines(directed(words, turn)), turn)
    return in_reading_order(lines), specks

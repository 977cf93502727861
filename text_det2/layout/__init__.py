"""Words into lines, their direction, and reading order."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from ..geometry.instance import TextInstance
from .direction import directed
from .frame import FEWEST_WORDS
from .lines import group_lines
from .order import in_reading_order
from .specks import are_specks
from .voting import Ballot, Classifier


def arrange(
    words: Sequence[TextInstance],
    image: np.ndarray,
    classify: Classifier,
    search_upright: Callable[[int], list[TextInstance]] | None = None,
) -> tuple[list[list[TextInstance]], list[TextInstance]]:
    """Puts a picture's words in reading order, with each quad starting at its top left.

    Args:
        words: as `finish` gives them.
        image: their (H, W, 3) RGB picture.
        classify: tells which side of a word is its top.
        search_upright: gives the words anew for a page on its side, by its clockwise quarters.

    Returns:
        The words, line by line, and those that are specks of noise and belong to no line.
    """
    is_speck = are_specks(image, words)
    specks, words = list(compress(words, is_speck)), list(compress(words, ~is_speck))
    if not words:
        return [], specks
    ballot = Ballot(image, words, classify)
    turn = ballot.page_turn()
    if search_upright and turn % 2 and len(words) >= FEWEST_WORDS:
        return arrange(search_upright(turn), image, classify)
    lines = ballot.turned_lines(group_lines(directed(words, turn)), turn)
    return in_reading_order(lines), specks

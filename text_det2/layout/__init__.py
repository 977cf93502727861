"""Words into lines, their direction, and reading order."""

from collections.abc import Sequence

from ..geometry.instance import TextInstance
from .direction import directed
from .lines import group_lines
from .order import in_reading_order


def arrange(words: Sequence[TextInstance]) -> list[list[TextInstance]]:
    """A picture's words, line by line in reading order."""
    return in_reading_order(group_lines(directed(words)))

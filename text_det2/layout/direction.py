"""Which way short words run. "1" and "18" are taller than wide, and yet lie level."""

from collections.abc import Sequence

import numpy as np
import shapely

from ..geometry.instance import TextInstance
from ..geometry.polygons import bounding_box
from ..geometry.quads import axes, start_at_top_left, started_along

QUARTERS = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])  # where level text runs, at each turn

_LEADING_ASPECT = 2.2  # a word this long shows its direction, unless a leader says otherwise
_LONGEST_LED = 6.0
_LONGEST_LEVEL = 3.0  # with no leader, a vertical word that is shorter is taken as one tall letter
_REACH = 10  # to a leader, in the lengths of the word that it leads


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]


def reversed_word(word: TextInstance) -> TextInstance:
    return TextInstance(word.polygon, word.quad[[2, 3, 0, 1]], word.score)


def directed(words: Sequence[TextInstance], turn: int = 0) -> list[TextInstance]:
    """The finished words, with each short one's quad starting as that of a longer one near it.

    Args:
        words: as `finish` gives them.
        turn: by how many quarters their page is turned clockwise.
    """
    if not words:
        return []
    quads = np.stack([word.quad for word in words])
    to_picture = QUARTERS[[turn, (turn + 1) % 4]]
    if turn:
        quads = start_at_top_left(quads @ to_picture.T)
    along, across = axes(quads)
    length, height = np.linalg.norm(along, axis=1), np.linalg.norm(across, axis=1)
    is_level = np.abs(along[:, 1]) < 0.2 * length
    short = np.flatnonzero(length < np.where(is_level, _LEADING_ASPECT, _LONGEST_LED) * height)
    is_upright = (np.abs(along[:, 0]) < 0.2 * length) & (length < _LONGEST_LEVEL * height)
    wanted = np.where(is_upright[:, None], (1.0, 0.0), along)

    leaders, centres = np.flatnonzero(length >= _LEADING_ASPECT * height), quads.mean(axis=1)
    reach = _REACH * np.minimum(length, _LONGEST_LEVEL * height)[short, None]
    around = shapely.box(*(centres[short] - reach).T, *(centres[short] + reach).T)
    rows, columns = shapely.STRtree(shapely.box(*bounding_box(quads[leaders]).T)).query(around)
    led, leader = short[rows], leaders[columns]
    steps, way = centres[led] - centres[leader], unit(along[leader])
    is_in_line = np.abs(cross(way, steps)) < 0.5 * height[leader]
    # A word of a few letters is not much longer than its neighbours are tall, unless it goes on
    # from one of them, as the pieces of a Japanese column do.
    goes_on = is_in_line & (np.abs(cross(way, along[led])) < 0.5 * height[leader])
    leads = (length[leader] > 1.5 * length[led]) & (goes_on | (height[leader] > 0.5 * length[led]))
    led, leader = led[leads], leader[leads]
    nearest_last = np.lexsort([-np.linalg.norm(steps[leads], axis=1), is_in_line[leads]])
    guides = np.arange(len(quads))
    guides[led[nearest_last]] = leader[nearest_last]
    # Two letters one above the other may pass for a leader, until a longer one leads them.
    guides = np.where(is_upright[guides] & is_level[guides[guides]], guides[guides], guides)
    wanted[led] = along[guides[led]]
    started = started_along(quads, wanted) @ to_picture + 0.0  # -0.0 becomes 0.0
    return [TextInstance(w.polygon, quad, w.score) for w, quad in zip(words, started, strict=True)]

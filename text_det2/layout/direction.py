"""Which way short words run. "1" and "18" are taller than wide, and yet lie level."""

from collections.abc import Sequence

import numpy as np
import shapely

from ..geometry.instance import TextInstance
from ..geometry.polygons import bounding_box
from ..geometry.quads import axes, started_along

_LEADING_ASPECT = 2.2  # a word this long shows its direction, unless a leader says otherwise
_LONGEST_LED = 6.0
_LONGEST_LEVEL = 3.0  # with no leader, a vertical word that is shorter is taken as one tall letter
_REACH = 10  # to a leader, in the lengths of the word that it leads


def directed(words: Sequence[TextInstance]) -> list[TextInstance]:
    """The finished words, with each short one's quad starting as that of a longer one near it."""
    if not words:
        return []
    quads = np.stack([word.quad for word in words])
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
    # A word of a few letters is not much longer than its neighbours are tall.
    leads = (length[leader] > 1.5 * length[led]) & (height[leader] > 0.5 * length[led])
    led, leader = led[leads], leader[leads]
    nearest_last = np.argsort(-np.linalg.norm(centres[led] - centres[leader], axis=1))
    wanted[led[nearest_last]] = along[leader[nearest_last]]
    started = started_along(quads, wanted)
    return [TextInstance(w.polygon, quad, w.score) for w, quad in zip(words, started, strict=True)]

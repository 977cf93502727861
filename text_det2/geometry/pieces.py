"""Telling the pieces of one long word from neighbouring words."""

import numpy as np

from .quads import quads_of, side_lengths

# In text heights.
_IN_LINE = 1.6  # the width of a band that holds two words of one line
_LONG = 8.0  # from this length, a network is unsure of where a word ends


def is_long_line(quads: np.ndarray) -> np.ndarray:
    """Whether each of N sets of quads, (N, K, 4, 2), lies in one long and straight line."""
    length, width = side_lengths(quads_of([points.reshape(-1, 2) for points in quads]))
    height = side_lengths(quads)[1].mean(axis=1)
    return (length > _LONG * height) & (width < _IN_LINE * height)


def share_letters(pairs: np.ndarray, shared: np.ndarray, least: float) -> np.ndarray:
    """Which of (N, 2, 4, 2) pairs of quads overlap within one long line.

    Args:
        shared: (N,), the area that each pair has in common.
        least: of that area, in squared text heights.
    """
    chosen = shared > least * side_lengths(pairs)[1].prod(axis=1)
    chosen[chosen] = is_long_line(pairs[chosen])
    return chosen

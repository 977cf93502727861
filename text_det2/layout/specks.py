"""Specks on a fax or a photocopy that were taken for words, and would each make a line."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..geometry.instance import TextInstance
from ..geometry.polygons import bounding_box
from ..geometry.quads import side_lengths
from .frame import FEWEST_WORDS, median_index

_SURE = 0.9
_PAPER = 170  # the darkest grey level
# In the page's text heights.
_THICKEST, _LONGEST = 0.85, 2.5
_LARGEST_GRAIN = 0.4
_AROUND = 1.5
_FEWEST_GRAINS = 1.0  # to the square, on speckled paper
_MOST_CHECKED = 12  # on clean paper, before the page is taken to be clean


def are_specks(image: np.ndarray, words: Sequence[TextInstance]) -> np.ndarray:
    """Whether each word is a small cluster of grains, on paper that is full of them."""
    found = np.zeros(len(words), bool)
    if len(words) < FEWEST_WORDS:
        return found
    quads, scores = np.stack([w.quad for w in words]), np.array([w.score for w in words])
    lengths, heights = side_lengths(quads)
    height = heights[median_index(heights, lengths)]
    is_small = (heights < _THICKEST * height) & (lengths < _LONGEST * height)
    doubtful = np.flatnonzero(is_small & (scores < _SURE))
    for checked, index in enumerate(doubtful[scores[doubtful].argsort(kind="stable")]):
        if checked == _MOST_CHECKED and not found.any():
            break
        found[index] = _is_speck(_Blots.near(image, quads[index], height))
    if found.any():
        longest = _Blots.near(image, quads[lengths.argmax()], height)
        is_stroke = longest.sizes[longest.is_inside] >= _LARGEST_GRAIN
        areas = longest.areas[longest.is_inside]
        found &= areas[is_stroke].sum() > 0.5 * areas.sum()  # or else the print is of dots itself
    return found


class _Blots(NamedTuple):
    """The connected pieces of ink in and around a word, measured in text heights."""

    sizes: np.ndarray
    areas: np.ndarray
    is_inside: np.ndarray
    word_area: float
    whole_area: float
    is_on_paper: bool

    @classmethod
    def near(cls, image: np.ndarray, quad: np.ndarray, text_height: float) -> "_Blots":
        box, last = bounding_box(quad), np.tile(image.shape[1::-1], 2) - 1
        reach = _AROUND * text_height * np.array([-1, -1, 1, 1])
        left, top, right, bottom = (box + reach).clip(0, last).astype(int)
        grey = cv2.cvtColor(image[top : bottom + 1, left : right + 1].copy(), cv2.COLOR_RGB2GRAY)
        ink = cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
        stats, centres = (values[1:] for values in cv2.connectedComponentsWithStats(ink)[2:])
        corners = box.reshape(2, 2) - (left, top)
        return cls(
            stats[:, 2:4].max(axis=1) / text_height,
            stats[:, 4] / text_height**2,
            ((centres >= corners[0]) & (centres <= corners[1])).all(axis=1),
            np.prod(corners[1] - corners[0] + 1) / text_height**2,
            ink.size / text_height**2,
            (grey > _PAPER).mean() > 0.6,
        )


def _is_speck(blots: _Blots) -> bool:
    is_grain, is_inside = blots.sizes < _LARGEST_GRAIN, blots.is_inside
    dots_around = (blots.sizes[~is_inside] < _LARGEST_GRAIN / 2).sum()
    if not blots.is_on_paper or dots_around < _FEWEST_GRAINS * blots.whole_area:
        return False
    # Letters smaller than grains leave far more ink than the specks around them.
    share_inside = blots.areas[is_inside].sum() / blots.word_area
    share_around = blots.areas[is_grain & ~is_inside].sum() / blots.whole_area
    return bool(is_grain[is_inside].all() and share_inside < 0.1 + 2 * share_around)

"""The frame in which most of a picture's text runs rightwards."""

from collections.abc import Sequence

import numpy as np

from ..geometry.instance import TextInstance
from ..geometry.quads import axes
from .direction import unit

FEWEST_WORDS = 20  # of a page, as against a few signs

_FEWEST_FANNING, _STEEPEST_FAN = 8, 0.25
_FAN_EXPLAINS = 0.5  # of the variance of the lines' slopes
_ANGLES = np.radians(np.arange(0, 360, 15))
_COMPASS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def median_index(values: np.ndarray, weights: np.ndarray) -> int:
    order = values.argsort()
    total = weights[order].cumsum()
    return order[total.searchsorted(total[-1] / 2)]


def levelled(lines: Sequence[Sequence[TextInstance]]) -> tuple[np.ndarray, np.ndarray]:
    """The (N, 4, 2) quads of all the lines' words in that frame, and where each line starts.

    Columns of Chinese or Japanese become rows, with the rightmost on top.
    """
    quads = np.stack([word.quad for line in lines for word in line])
    counts = np.array([len(line) for line in lines])
    starts = counts.cumsum() - counts
    centres, along = quads.mean(axis=1), axes(quads)[0]
    # The ends of a line show a slight skew better than its words' own sides do.
    runs = np.where(
        (counts > 1)[:, None], centres[starts + counts - 1] - centres[starts], along[starts]
    )
    lengths = np.linalg.norm(runs, axis=1)
    is_near = _COMPASS @ unit(runs).T > 0.8
    rough = (is_near @ lengths).argmax()
    middles = (centres[starts] + centres[starts + counts - 1])[is_near[rough]] / 2
    runs, lengths = runs[is_near[rough]], lengths[is_near[rough]]
    if not len(runs):
        return quads, starts
    slants = unit(runs) @ (_COMPASS[rough, ::-1] * (-1, 1))
    cos, sin = unit(runs[median_index(slants, lengths)])
    turn = np.array([[cos, -sin], [sin, cos]])
    return _without_fan(quads @ turn, middles @ turn, runs @ turn), starts


def _without_fan(quads: np.ndarray, middles: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Levels lines that fan out, as those of a page photographed from one side do."""
    usable = (np.abs(runs[:, 1]) < _STEEPEST_FAN * runs[:, 0]).nonzero()[0]
    if len(usable) < _FEWEST_FANNING:
        return quads
    middles, (lengths, rises) = middles[usable], runs[usable].T
    x, y = np.average(middles, axis=0, weights=lengths**2)
    slope = rises @ lengths / (lengths @ lengths)
    # Each line rises by its length times (slope + rate * its distance down the page).
    levers, rest = lengths * (middles[:, 1] - y), rises - slope * lengths
    if (levers @ rest) ** 2 <= _FAN_EXPLAINS * (levers @ levers) * (rest @ rest):
        return quads
    rate = levers @ rest / (levers @ levers)
    across = quads[..., 0] - x
    quads[..., 1] = y + (quads[..., 1] - y - slope * across) / (1 + rate * across).clip(0.5, 2)
    return quads

"""The targets of the dense text map, drawn from labels."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..families.pan.text_map import CORE_INSET, CORE_WIDTH, HEIGHTS, SHORT_ASPECT, STRIDE
from ..geometry.centre_lines import bent_centre_line
from ..geometry.polygons import signed_area
from ..geometry.quads import axes, box_corners, quads_of, side_lengths
from ..geometry.windows import FRACTION_BITS, fixed_point
from .painting import SMALL_TEXT, cell_shares, fill, spine, stroke

_THINNEST_CORE = 6.0  # in thinner text the cores of neighbours share their cells
_STRAIGHT_FILL = 0.8


def _straight_cores(quads: np.ndarray) -> np.ndarray:
    """(N, 4, 2). OpenCV fills half a pixel beyond an outline, which is taken off here."""
    sides = np.linalg.norm(np.stack(axes(quads), axis=1), axis=2).clip(min=1)  # (N, 2)
    height = sides.min(axis=1, keepdims=True)
    # A lone letter has no long axis, so the inset of the ends grows towards that of the sides.
    inset = np.interp(sides / height, (1, 2), ((1 - CORE_WIDTH) / 2, CORE_INSET)) * height + 0.5
    share = (inset / sides).clip(max=0.49)
    u, v = np.moveaxis(box_corners(np.hstack([share, 1 - share]))[..., None], 2, 0)
    a, b, c, d = np.moveaxis(quads[:, None], 2, 0)
    return (1 - v) * (a + u * (b - a)) + v * (d + u * (c - d))


def paint_text_map(
    size: Sequence[int], polygons: Sequence[np.ndarray], is_text: np.ndarray, is_word: np.ndarray
) -> np.ndarray:
    """The map that a network should give, and how much each of its values counts.

    Args:
        size: the picture's height and width.
        polygons: N outlines, each (K, 2).
        is_text: (N,), false for don't-care regions, where nothing counts.
        is_word: (N,), false also for phrases, where the cores of their words are unknown.

    Returns:
        (2, 3, H / 4, W / 4): the targets of each channel, then their weights.
    """
    rows, columns = (-(-side // STRIDE) for side in size)
    text, core = np.zeros((2, rows * STRIDE, columns * STRIDE), np.uint8)
    # For each cell: the log height, and the weights of the text and the core.
    cells = np.full((rows, columns, 3), (0, 1, 1), np.float32)

    quads = quads_of(polygons)
    (lengths, heights), cores = side_lengths(quads), fixed_point(_straight_cores(quads))
    bent = {}
    for index in np.flatnonzero(is_text):
        if line := bent_centre_line(polygons[index], quads[index], _STRAIGHT_FILL):
            bent[index], heights[index] = line, line.thickness
    weights = is_text * np.sqrt(SMALL_TEXT / heights.clip(min=SMALL_TEXT))
    weights *= 1 + (lengths < SHORT_ASPECT * heights)  # a short word has few cells
    has_core = is_word & (heights >= _THINNEST_CORE)
    values = np.column_stack([HEIGHTS.encode(heights), weights, weights * has_core]).tolist()
    # Text is drawn over don't-care regions, and small text over large.
    for index in np.lexsort((-np.abs(signed_area(quads)), is_text)):
        fill(cells, polygons[index] / STRIDE, values[index], None if is_text[index] else 1.5)
        if not is_text[index]:
            continue
        fill(text, polygons[index], 255)
        if line := bent.get(index):
            stroke(core, spine(line, CORE_WIDTH, CORE_INSET), 255, CORE_WIDTH * line.thickness)
        else:
            cv2.fillConvexPoly(core, cores[index], (255,), shift=FRACTION_BITS)

    log_heights, text_weights, core_weights = np.moveaxis(cells, 2, 0)
    # A cell that is half text is text, or the thinnest print would never show.
    on_text = (2 * cell_shares(text, STRIDE)).clip(max=1)
    targets = [on_text, cell_shares(core, STRIDE), log_heights]
    return np.array([targets, [text_weights, core_weights, text_weights * (on_text > 0.9)]])

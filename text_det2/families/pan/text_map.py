"""The dense text map: whether a quad is text, and where there is text at all."""

from dataclasses import dataclass

import numpy as np

from ...geometry.frames import quad_frames
from ...geometry.quads import box_corners
from ..heights import LogHeights

STRIDE = 4  # pixels to a cell
TEXT, CORE, LOG_HEIGHT = range(3)  # the channels
CORE_WIDTH = 0.45  # a word's core is a band along its middle, so many of its heights wide,
CORE_INSET = 0.2  # that stops so many short of each end
SHORT_ASPECT = 1.8  # a word that is less long for its height has a letter or two
HEIGHTS = LogHeights(16.0, (-4, 6))

# Where a quad is sampled, in its own frame: (5 across, 10 along, 2).
_SAMPLES = np.stack(np.meshgrid(np.linspace(0.08, 0.92, 10), np.linspace(0.15, 0.85, 5)), axis=2)
_PATCH = 8  # cells to a side
_TRACE_SCORE = 0.5
_TRACE_CELLS = 3


@dataclass(frozen=True)
class TextMap:
    cells: np.ndarray  # (3, H / 4, W / 4)

    def text_scores(self, quads: np.ndarray) -> np.ndarray:
        """How much of the length of each of (N, 4, 2) quads has text somewhere across it.

        So a curved word, or one in a loose box, scores as well as a tight and straight one.
        """
        frames = quad_frames(quads, 0)
        points = _SAMPLES @ frames[:, None, :, :2].swapaxes(2, 3) + frames[:, None, None, :, 2]
        last = np.array(self.cells.shape[:0:-1]) - 1
        x, y = np.moveaxis((points / STRIDE).clip(0, last).astype(int), 3, 0)
        return self.cells[TEXT, y, x].max(axis=1).mean(axis=1)

    def traces(self) -> np.ndarray:
        """(N, 4, 2): a box for each patch that shows text, as tall as that text."""
        y, x = np.nonzero(self.cells[TEXT] > _TRACE_SCORE)
        patches = y // _PATCH * self.cells.shape[2] + x // _PATCH
        counts = np.bincount(patches)
        kept = counts >= _TRACE_CELLS
        *centre, log_heights = (
            np.bincount(patches, values)[kept] / counts[kept]
            for values in (x + 0.5, y + 0.5, self.cells[LOG_HEIGHT, y, x])
        )
        centres, heights = np.column_stack(centre) * STRIDE, HEIGHTS.decode(log_heights)
        reach = np.column_stack([heights.clip(min=_PATCH * STRIDE), heights]) / 2
        return box_corners(np.hstack([centres - reach, centres + reach]))

"""One piece of found text."""

from dataclasses import dataclass

import numpy as np

from .polygons import bounding_box


@dataclass(frozen=True, eq=False)
class TextInstance:
    """A word or a line, in pixels of the upright picture, with y pointing down.

    Args:
        polygon: (K, 2) x, y. A valid outline that runs clockwise on screen.
        quad: (4, 2) x, y, clockwise from the text's top left.
        score: the confidence, from 0 to 1.
    """

    polygon: np.ndarray
    quad: np.ndarray
    score: float

    @property
    def box(self) -> np.ndarray:
        """The (4,) upright box around the polygon: left, top, right, bottom."""
        return bounding_box(self.polygon)

    def moved(self, scale: np.ndarray | float, offset: np.ndarray | float = 0.0) -> "TextInstance":
        """This text with each x, y multiplied by `scale` and then shifted by `offset`."""
        return TextInstance(self.polygon * scale + offset, self.quad * scale + offset, self.score)

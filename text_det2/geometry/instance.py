"""One piece of found text."""

from dataclasses import dataclass

import numpy as np

from .polygons import bounding_box


@dataclass(frozen=True, eq=False)
class TextInstance:
    """A word or a line. Coordinates are pixels, and outlines run clockwise on screen."""

    polygon: np.ndarray  # (K, 2), a valid polygon
    quad: np.ndarray  # (4, 2), from the text's top left
    score: float

    @property
    def box(self) -> np.ndarray:
        """The upright box around the polygon: left, top, right, bottom."""
        return bounding_box(self.polygon)

    def moved(self, scale: np.ndarray | float, offset: np.ndarray | float = 0.0) -> "TextInstance":
        """This text with each x, y multiplied by `scale` and then shifted by `offset`."""
        return TextInstance(self.polygon * scale + offset, self.quad * scale + offset, self.score)

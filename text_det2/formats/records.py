"""The one record type that every label format is read to and written from."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np


@dataclass(slots=True, eq=False)
class Region:
    """A word or a line of text, labelled or detected."""

    polygon: np.ndarray  # (K, 2) x, y, as the file gives them: not repaired, in either winding
    text: str | None = None
    ignore: bool = False  # don't-care: neither text nor background
    score: float | None = None
    quad: np.ndarray | None = None  # (4, 2), where a detector gave one beside the polygon


@dataclass(slots=True, eq=False)
class ImageLabels:
    """The regions of one picture."""

    name: str
    regions: list[Region] = field(default_factory=list)
    width: int | None = None
    height: int | None = None
    path: Path | None = None  # the picture, once it has been found

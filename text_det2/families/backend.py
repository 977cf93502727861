"""A model as the search sees it, whichever library runs its stages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .family import Family, Look, Runner


@dataclass(frozen=True)
class Settings:
    threshold: float
    sizing: str  # "pyramid", or "short_side" with the next two
    short_side: int
    max_side: int
    shape: str  # "quad" or "polygon" if the model's result is that outline alone
    size_multiple: int  # inputs are padded to a multiple of this
    fill: Sequence[int]  # with this RGB colour
    most_enlarged: float


@dataclass(frozen=True)
class Backend:
    settings: Settings
    family: Family
    run: Runner
    is_export: bool = False  # only then can it be opened again, with fewer threads

    def __call__(self, image: np.ndarray, threshold: float) -> Look:
        return self.family.look(image, self.run, threshold)

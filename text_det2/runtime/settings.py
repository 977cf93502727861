"""What the runtime needs to know of a model, whichever backend runs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..decoding.instance import Look


@dataclass(frozen=True)
class Settings:
    threshold: float
    sizing: str  # "pyramid", or "short_side" with the next two
    short_side: int
    max_side: int
    shape: str  # "quad" or "polygon" if the model's result is that outline alone
    size_multiple: int  # inputs are padded to a multiple of this
    fill: Sequence[int]  # with this RGB colour
    has_text_map: bool = False


class Backend(Protocol):
    @property
    def settings(self) -> Settings: ...

    @property
    def is_export(self) -> bool:
        """Whether ONNX Runtime runs it. Only then can it be opened again with fewer threads."""

    def __call__(self, image: np.ndarray, threshold: float) -> Look:
        """What is seen in an (H, W, 3) RGB array, whose sides are multiples of `size_multiple`."""

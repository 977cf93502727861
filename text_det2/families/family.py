"""`Family`: a model's stages, and how any runner of those stages gives words."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import is_dataclass
from typing import Any, ClassVar, NamedTuple, Self, get_type_hints

import numpy as np

from ..geometry.instance import TextInstance

SURE = 0.85  # a word with this score is never joined to another, or dropped for one
FAMILIES: dict[str, type["Family"]] = {}

Runner = Callable[..., Sequence[Any]]  # from a stage's name and its inputs to its outputs


class Array(NamedTuple):
    """An input or an output of a stage."""

    name: str
    shape: tuple[int | str, ...]  # a name stands for any length
    dtype: str = "float32"
    is_feature: bool = False  # only later stages read it, so a runner may leave it on its device


class Stage(NamedTuple):
    inputs: Sequence[Array]
    outputs: Sequence[Array]


class Look(NamedTuple):
    """What a model sees in one view of a picture."""

    words: list[TextInstance]
    traces: np.ndarray | None = None  # (N, 4, 2), of all text, found or not, if it has a text map


class Family(ABC):
    """A subclass is a dataclass of a model's options, which an export stores as JSON."""

    name: ClassVar[str]  # in MODEL.FAMILY and in an export
    stage_names: ClassVar[tuple[str, ...]]  # all that a model may have. Each has the first.
    has_maps: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            FAMILIES[cls.name] = cls

    @classmethod
    def from_options(cls, options: dict[str, Any]) -> Self:
        """The inverse of `dataclasses.asdict`."""
        kinds = get_type_hints(cls)
        parts = {key: kinds[key](**options[key]) for key in options if is_dataclass(kinds[key])}
        return cls(**options | parts)

    @property
    @abstractmethod
    def stages(self) -> dict[str, Stage]:
        """The stages that this model runs, in order."""

    @property
    def has_traces(self) -> bool:
        """Whether its looks have traces."""
        return False

    @abstractmethod
    def look(self, image: np.ndarray, run: Runner, threshold: float) -> Look:
        """
        Args:
            image: (H, W, 3) RGB bytes, padded to the multiple that the networks need.
            run: runs a stage, in PyTorch or in ONNX Runtime.
            threshold: the lowest score kept.

        Returns:
            The words, in the image's pixels. They may reach beyond it.
        """

    def maps(self, image: np.ndarray, run: Runner) -> tuple[np.ndarray, list[np.ndarray]]:
        """If `has_maps`, what `--maps` draws: probabilities that cover the image, and polygons."""
        raise NotImplementedError

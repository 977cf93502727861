"""Training pictures, decoded once for several crops."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from detectron2.data import detection_utils

from ..geometry.quads import quads_of
from ..pictures.images import Page, read_image
from ..search.pyramid import resize
from ..search.sizing import scaled_size
from .dataset_dicts import annotated_region

_MOST_SPARE = 1.5
_POOL_SIZE = 128  # crops in waiting: enough that few in one batch are of the same picture


def page_of(record: dict[str, Any]) -> Page:
    """The picture that a data set's dictionary describes."""
    return Page(Path(record["file_name"]), record.get("page", 0))


@dataclass(frozen=True)
class LabelledPicture:
    """A picture and its N regions, which are words, phrases or don't-care."""

    file_name: str
    image: np.ndarray  # RGB, perhaps smaller than `size`
    size: tuple[int, int]  # the width and height that the coordinates refer to
    polygons: list[np.ndarray]
    quads: np.ndarray  # (N, 4, 2)
    is_text: np.ndarray  # (N,), false for don't-care
    is_word: np.ndarray  # (N,), false for phrases too
    texts: list[str | None]

    @classmethod
    def load(cls, record: dict[str, Any], least_scale: float = 1.0) -> "LabelledPicture":
        """Read a data set's dictionary. Its picture may be decoded at `least_scale` or more."""
        if (image := record.get("image")) is None:
            image = read_image(page_of(record), least_scale=least_scale)
        size = np.array(image.shape[1::-1])
        stated = np.array([record.get("width", size[0]), record.get("height", size[1])])
        if least_scale == 1 or (-(-stated // round(stated[0] / size[0] + 0.01)) != size).any():
            detection_utils.check_image_size(dict(record), image)
        if size[0] > _MOST_SPARE * least_scale * stated[0]:  # a pool holds dozens of pictures
            image = resize(image, *scaled_size(stated[0], stated[1], least_scale))
        annotations = record.get("annotations", [])
        polygons = [annotated_region(annotation).polygon for annotation in annotations]
        is_text = np.array([not region.get("iscrowd") for region in annotations], bool)
        is_phrase = np.array([region.get("is_phrase", False) for region in annotations], bool)
        return cls(
            record["file_name"],
            image,
            tuple(stated.tolist()),
            polygons,
            quads_of(polygons),
            is_text,
            is_text & ~is_phrase,
            [annotation.get("text") for annotation in annotations],
        )


class PicturePool:
    """Hands out each picture several times, in random order: loading costs more than a crop."""

    def __init__(self, uses: int) -> None:
        self.uses = uses
        self._waiting: list[LabelledPicture] = []

    def draw(
        self, load: Callable[[], LabelledPicture], rng: np.random.Generator
    ) -> LabelledPicture:
        """A recent picture. `load` is called about once in `uses` draws."""
        if self.uses == 1:
            return load()
        if len(self._waiting) < _POOL_SIZE:
            self._waiting += [load()] * self.uses
        return self._waiting.pop(rng.integers(len(self._waiting)))

"""Detectron2 augmentations for text, which mix with its own in any order."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
import shapely
from detectron2.data import transforms as T

from ..config.keys import defaults_of
from ..geometry.polygons import bounding_box
from ..search.sizing import training_scale
from .pictures import LabelledPicture
from .views import View, crop_view, random_shear, random_turn, random_word, whole_view

_DISTANT_SCALES = (0.25, 0.55)
_NO_CLASS = 255  # Detectron2's label beyond a semantic map's edge
VIEW_KEYS = ("crop_size", "scale_range", "on_word", "rotations", "shear", "distant")


class TextAugInput:
    """Stands for `T.AugInput`. Labels are moved only on demand, since a crop shows few of them."""

    def __init__(self, picture: LabelledPicture, rng: np.random.Generator) -> None:
        self.picture, self.rng = picture, rng
        self.image, self.size = picture.image, picture.size
        self.transforms: list[T.Transform] = []
        self.window: shapely.Geometry | None = None  # the part of `image` that no step cut off

    def moved(self, points: np.ndarray) -> np.ndarray:
        """The picture's (..., 2) points, in the present image."""
        flat = points.reshape(-1, 2).astype(np.float64)  # a copy: stock transforms write into it
        for transform in self.transforms:
            flat = transform.apply_coords(flat)
        return flat.reshape(points.shape)

    @property
    def boxes(self) -> np.ndarray:
        """(N, 4), around the text, for augmentations that ask for them."""
        return bounding_box(self.moved(self.picture.quads[self.picture.is_text]))

    def transform(self, transform: T.Transform) -> None:
        for step in T.TransformList([transform]).transforms:  # which flattens lists
            self.image = step.apply_image(self.image)
            if isinstance(step, Recolouring):
                continue
            self.size = self.image.shape[1::-1]
            self.transforms.append(step)
            window = shapely.box(0, 0, *self.size)
            if self.window is not None:
                window &= shapely.transform(self.window, step.apply_coords)
            self.window = window


@dataclass(frozen=True)
class Warp(T.Transform):
    """To a `view` of a picture whose width and height are `size`, with `fill` beyond its edge."""

    view: View
    size: tuple[int, int]
    fill: Sequence[float]

    def apply_image(self, img: np.ndarray) -> np.ndarray:
        return self.view.of_image(img, self.fill, self.size)

    def apply_coords(self, coords: np.ndarray) -> np.ndarray:
        return self.view.of_points(np.asarray(coords))

    def apply_segmentation(self, segmentation: np.ndarray) -> np.ndarray:
        return self.view.of_labels(segmentation, _NO_CLASS)

    def inverse(self) -> "Warp":
        back = View(cv2.invertAffineTransform(self.view.matrix), *self.size)
        return Warp(back, (self.view.width, self.view.height), self.fill)


@dataclass(frozen=True)
class Recolouring(T.Transform):
    """A (3, 4) affine map of the colours, then perhaps a negative and a blur of that deviation."""

    matrix: np.ndarray
    negative: bool
    blur: float

    def apply_image(self, img: np.ndarray) -> np.ndarray:
        img = cv2.transform(img, self.matrix)
        img = 255 - img if self.negative else img
        return cv2.GaussianBlur(img, (0, 0), self.blur) if self.blur else img

    def apply_coords(self, coords: np.ndarray) -> np.ndarray:
        return coords

    def apply_segmentation(self, segmentation: np.ndarray) -> np.ndarray:
        return segmentation

    def inverse(self) -> T.Transform:
        return T.NoOpTransform()


def new_rng() -> np.random.Generator:
    """Detectron2 seeds NumPy's global state in each worker."""
    return np.random.default_rng(np.random.randint(2**31))


class _TextAugmentation(T.Augmentation):
    """Its `get_transform` also takes `TextMapper`'s input, which has the words."""

    def __call__(self, aug_input: Any) -> T.Transform:
        labelled = aug_input if isinstance(aug_input, TextAugInput) else None
        aug_input.transform(transform := self.get_transform(aug_input.image, labelled))
        return transform


class RandomView(_TextAugmentation):
    """Scales, turns, shears and crops in one warp. Under `TextMapper` most crops hold a word.

    Args:
        short_sides, max_side: the sizes of whole pictures, if there is no `crop_size`.
        fill: the colour beyond the picture.
        keys: `crop_size`, `scale_range`, `on_word`, `rotations`, `shear` and `distant`, which are
            keys of INPUT.AUGMENT.
    """

    def __init__(
        self,
        *,
        short_sides: Sequence[int] = (720,),
        max_side: int = 4096,
        fill: Sequence[float] = (124, 116, 104),
        **keys: Any,
    ) -> None:
        if unknown := keys.keys() - VIEW_KEYS:
            raise TypeError(f"RandomView takes no {', '.join(unknown)}.")
        self.short_sides, self.max_side, self.fill = short_sides, max_side, fill
        self.keys = SimpleNamespace(**defaults_of("INPUT.AUGMENT") | keys)

    def least_scale(self, width: int, height: int) -> float:
        """At which a picture may be decoded. Only its closest crops would show more detail."""
        usual = training_scale(width, height) * np.mean(self.keys.scale_range)
        return min(usual, 1.0) if self.keys.crop_size else 1.0

    def get_transform(self, image: np.ndarray, labelled: TextAugInput | None = None) -> Warp:
        keys, rng = self.keys, labelled.rng if labelled else new_rng()
        size = width, height = labelled.size if labelled else image.shape[1::-1]
        turn = random_turn(keys.rotations, rng) @ random_shear(keys.shear, rng)
        if not keys.crop_size:
            scale = min(rng.choice(self.short_sides) / min(size), self.max_side / max(size))
            return Warp(whole_view(width, height, scale, turn), size, self.fill)
        word, scales = self._word(labelled) if labelled else None, keys.scale_range
        if rng.random() < keys.distant:
            scales = [np.exp(rng.uniform(*np.log(_DISTANT_SCALES)))] * 2
        scales = [scale * training_scale(width, height) for scale in scales]
        view = crop_view(width, height, word, keys.crop_size, scales, turn, rng)
        return Warp(view, size, self.fill)

    def _word(self, labelled: TextAugInput) -> np.ndarray | None:
        """The (K, 2) outline on which to place a crop, if on any."""
        picture, rng = labelled.picture, labelled.rng
        quads, is_text = labelled.moved(picture.quads), picture.is_text
        if labelled.window is not None:
            is_text = is_text & shapely.contains_xy(labelled.window, quads.mean(axis=1))
        text = np.flatnonzero(is_text)
        if not text.size or rng.random() >= self.keys.on_word:
            return None
        return labelled.moved(picture.polygons[text[random_word(quads[text], rng)]])


class RandomColours(_TextAugmentation):
    """Another exposure, contrast, saturation and tint, and now and then a blur or a negative.

    Args:
        strength: as INPUT.AUGMENT.COLOUR. The shipped models were trained at 1.
    """

    def __init__(self, strength: float = 1.0) -> None:
        self.strength = strength

    def get_transform(self, image: np.ndarray, labelled: TextAugInput | None = None) -> Recolouring:
        strength, rng = self.strength, labelled.rng if labelled else new_rng()

        def factor(spread: float, size: int | None = None) -> np.ndarray:
            return np.exp(strength * rng.uniform(-spread, spread, size))

        saturation, contrast = factor(0.5), factor(0.35)
        mix = saturation * np.eye(3) + (1 - saturation) / 3
        if rng.random() < 0.15 * strength:
            mix = mix[rng.permutation(3)]
        gain = factor(0.3) * factor(0.08, 3)
        matrix = np.column_stack([mix * contrast, np.full(3, 110 * (1 - contrast))]) * gain[:, None]
        negative = rng.random() < 0.05 * strength
        blur = rng.uniform(0.5, 1.2) if rng.random() < 0.1 * strength else 0.0
        return Recolouring(matrix, negative, blur)

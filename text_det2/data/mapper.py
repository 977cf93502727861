"""The one mapper: from a Detectron2 dataset dict to a training sample."""

from collections.abc import Sequence
from functools import partial
from itertools import compress
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
import shapely
import torch
from detectron2.config import CfgNode, configurable
from detectron2.data import transforms as T
from detectron2.structures import Boxes, Instances, PolygonMasks

from ..config.defaults import fields_of
from ..config.keys import defaults_of
from ..geometry.polygons import bounding_box, outlines, to_shapes
from ..geometry.quads import quads_of, side_lengths
from .augmentation import VIEW_KEYS, RandomColours, RandomView, TextAugInput, new_rng
from .pictures import LabelledPicture, PicturePool
from .text_map import paint_text_map

_MOST_DONT_CARE = 48  # matching takes time for each box, so more than these are merged


class TextMapper:
    """From a data set's dictionary to a training sample.

    A word that the view cuts is a word, as far as it is seen, while `min_visible` of it is left.
    Otherwise it is don't-care. So a model may find cut words, and they reach the picture's edge.
    Phrases, and words too thin to find, are don't-care too, but they are text in the `text_map`.

    Args:
        augmentations: ours, Detectron2's or your own, for RGB pictures. By default, the
            `RandomView` and `RandomColours` that the other arguments describe.
        short_sides, max_side: the sizes of whole pictures, if there is no `crop_size`.
        text_map: whether to draw that head's targets.
        fill: the colour beyond the picture, in the order of `image_format`.
        augment: any keys of INPUT.AUGMENT, in lower case.

    Returns:
        `image` (3, H, W), `instances` with `gt_quads` (N, 4, 2) too, their N `texts`, `dont_care`
        boxes, and perhaps `text_map` (2, 3, H / 4, W / 4).
    """

    @configurable
    def __init__(
        self,
        *,
        augmentations: Sequence[T.Augmentation | T.Transform] | None = None,
        short_sides: Sequence[int] = (720,),
        max_side: int = 4096,
        text_map: bool = False,
        image_format: str = "RGB",
        fill: Sequence[float] = (124, 116, 104),
        **augment: Any,
    ) -> None:
        self.text_map, self.image_format = text_map, image_format
        defaults = defaults_of("INPUT.AUGMENT")
        if unknown := augment.keys() - defaults.keys():
            raise TypeError(f"TextMapper takes no {', '.join(unknown)}.")
        self.augment = SimpleNamespace(**defaults | augment)
        self.pool = PicturePool(self.augment.picture_uses)
        if augmentations is None:
            keys = {key: augment[key] for key in VIEW_KEYS if key in augment}
            fill = self._rgb(fill).tolist()
            view = RandomView(short_sides=short_sides, max_side=max_side, fill=fill, **keys)
            colour = self.augment.colour
            augmentations = [view, RandomColours(colour)] if colour else [view]
        self.augmentations = list(augmentations)

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        sides = cfg.INPUT.MIN_SIZE_TRAIN
        if cfg.INPUT.MIN_SIZE_TRAIN_SAMPLING == "range":
            sides = range(sides[0], sides[1] + 1)
        return fields_of(cfg.INPUT.AUGMENT) | {
            "short_sides": sides,
            "max_side": cfg.INPUT.MAX_SIZE_TRAIN,
            "text_map": cfg.MODEL.TEXT_MAP.ENABLED,
            "image_format": cfg.INPUT.FORMAT,
            "fill": cfg.MODEL.PIXEL_MEAN,
        }

    def __call__(self, record: dict[str, Any]) -> dict[str, Any]:
        rng = new_rng()
        picture = self.pool.draw(partial(self._load, record, rng), rng)
        T.AugmentationList(self.augmentations)(view := TextAugInput(picture, rng))
        # Never the picture's own array, which the pool hands out again.
        image = np.array(self._rgb(view.image), order="C", copy=view.image is picture.image or None)
        return {
            "file_name": picture.file_name,
            "height": view.size[1],
            "width": view.size[0],
            "image": torch.from_numpy(image).permute(2, 0, 1),
            **self._targets(view, picture),
        }

    def _rgb(self, colours: Any) -> np.ndarray:
        """From the model's order of channels to RGB, or back."""
        return np.flip(colours, -1) if self.image_format == "BGR" else np.asarray(colours)

    def _load(self, record: dict[str, Any], rng: np.random.Generator) -> LabelledPicture:
        if "generate" in record:  # an endless set's record makes a new picture each time
            record = record["generate"](rng)
        # Only this augmentation takes a picture that is smaller than its labels say.
        first = self.augmentations[0] if self.augmentations else None
        if isinstance(first, RandomView) and "width" in record and "height" in record:
            scale = first.least_scale(record["width"], record["height"])
            return LabelledPicture.load(record, scale)
        return LabelledPicture.load(record)

    def _targets(self, view: TextAugInput, picture: LabelledPicture) -> dict[str, Any]:
        canvas = shapely.box(0, 0, *view.size)
        window = canvas if view.window is None else view.window
        bounds = bounding_box(view.moved(picture.quads))
        near = np.flatnonzero(((bounds[:, 2:] > 0) & (bounds[:, :2] < view.size)).all(axis=1))
        whole = to_shapes([view.moved(picture.polygons[index]) for index in near])
        seen = whole.copy()
        cut = ~shapely.covers(window, whole)
        seen[cut] = shapely.intersection(whole[cut], window)
        near, whole, seen = (values[shapely.area(seen) > 0] for values in (near, whole, seen))

        polygons = [polygon for polygon in outlines(seen) if polygon is not None]
        quads, boxes = quads_of(polygons), shapely.bounds(seen).reshape(-1, 4)
        visible = shapely.area(seen) / shapely.area(whole)
        lengths, heights = side_lengths(quads)
        # A lone "1" is as tall as its long side.
        is_lone = np.array([len(picture.texts[index] or "") == 1 for index in near], bool)
        thick = (np.where(is_lone, lengths / 1.5, heights) >= self.augment.min_height) & (
            heights >= 1
        )
        is_word = picture.is_word[near] & (visible >= self.augment.min_visible) & thick
        instances = Instances(
            view.size[::-1],
            gt_boxes=Boxes(torch.tensor(boxes[is_word])),
            gt_classes=torch.zeros(is_word.sum(), dtype=torch.int64),
            gt_masks=PolygonMasks([[word.ravel()] for word in compress(polygons, is_word)]),
            gt_quads=torch.tensor(quads[is_word], dtype=torch.float32),
        )
        targets = {
            "instances": instances,
            "dont_care": Boxes(torch.tensor(_merged(boxes[~is_word], *view.size))),
            "texts": [picture.texts[index] for index in near[is_word]],
        }
        if self.text_map:
            if not (hidden := canvas - window).is_empty:  # as when a crop is padded
                whole = shapely.difference(whole, hidden)
            # Uncut outlines, which keep the height of a line that lies along the edge.
            polygons = [polygon for polygon in outlines(whole) if polygon is not None]
            kinds = picture.is_text[near], picture.is_word[near]
            targets["text_map"] = torch.from_numpy(
                paint_text_map(instances.image_size, polygons, *kinds)
            )
        return targets


def _merged(boxes: np.ndarray, width: int, height: int) -> np.ndarray:
    """The (N, 4) boxes or, if they are many, one around each cluster of them."""
    if len(boxes) <= _MOST_DONT_CARE:
        return boxes
    canvas = np.zeros((height, width), np.uint8)
    for left, top, right, bottom in (boxes + np.array([-1, -1, 2, 2])).clip(0).astype(int).tolist():
        canvas[top:bottom, left:right] = 1
    stats = cv2.connectedComponentsWithStats(canvas)[2][1:, :4]
    return np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:]])

"""The one mapper: from a Detectron2 dataset dict to a training sample."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
import torch
from detectron2.config import CfgNode, configurable
from detectron2.data import detection_utils
from detectron2.structures import Boxes, BoxMode, Instances, PolygonMasks

from ..config import fields_of
from ..formats.coco import decode_rle
from ..formats.shapes import mask_outline
from ..geometry.polygons import bounding_box, joined_pieces, outline, to_shapes
from ..geometry.quads import box_corners, quad_of, side_lengths
from ..runtime.images import read_image
from ..runtime.sizing import base_scale
from .augmentation import (
    View,
    change_colours,
    crop_view,
    random_shear,
    random_turn,
    random_word,
    whole_view,
)


def annotation_polygon(annotation: dict[str, Any]) -> np.ndarray:
    """The (K, 2) outline of a COCO annotation, whether it has polygons, RLE or only a box."""
    segmentation = annotation.get("segmentation")
    if isinstance(segmentation, dict):
        if (mask := decode_rle(segmentation)).any():
            return mask_outline(mask)
    elif segmentation:
        return joined_pieces([np.ravel(piece) for piece in segmentation])
    box = BoxMode.convert(annotation["bbox"], annotation["bbox_mode"], BoxMode.XYXY_ABS)
    return box_corners(np.array(box, dtype=np.float64))


class TextMapper:
    """Gives `image`, `instances` with `gt_quads` too, their `texts`, and `dont_care` boxes.

    A word that the view cuts is a word, as far as it is seen, while `min_visible` of it is left.
    Otherwise it is don't-care. So a model may find cut words, and they reach the picture's edge.
    """

    @configurable
    def __init__(
        self,
        *,
        short_sides: Sequence[int] = (720,),
        max_side: int = 4096,
        crop_size: Sequence[int] = (),
        scale_range: Sequence[float] = (0.5, 2.0),
        on_word: float = 0.8,
        rotations: Sequence[Sequence[float]] = (),
        shear: float = 0.0,
        colour: float = 0.0,
        min_visible: float = 0.6,
        min_height: float = 0.0,
        image_format: str = "RGB",
        fill: Sequence[float] = (124, 116, 104),
    ) -> None:
        """See the keys of `INPUT.AUGMENT` for the options."""
        self.short_sides = short_sides
        self.max_side = max_side
        self.crop_size = crop_size
        self.scale_range = scale_range
        self.on_word = on_word
        self.rotations = rotations
        self.shear = shear
        self.colour = colour
        self.min_visible = min_visible
        self.min_height = min_height
        self.image_format = image_format
        self.fill = fill

    @classmethod
    def from_config(cls, cfg: CfgNode) -> dict[str, Any]:
        sides = cfg.INPUT.MIN_SIZE_TRAIN
        if cfg.INPUT.MIN_SIZE_TRAIN_SAMPLING == "range":
            sides = range(sides[0], sides[1] + 1)
        return fields_of(cfg.INPUT.AUGMENT) | {
            "short_sides": sides,
            "max_side": cfg.INPUT.MAX_SIZE_TRAIN,
            "image_format": cfg.INPUT.FORMAT,
            "fill": cfg.MODEL.PIXEL_MEAN,
        }

    def __call__(self, record: dict[str, Any]) -> dict[str, Any]:
        # Detectron2 seeds NumPy's global state in each worker.
        rng = np.random.default_rng(np.random.randint(2**31))
        if "generate" in record:  # an endless set's record makes a new picture each time
            record = record["generate"](rng)
        image = record["image"] if "image" in record else read_image(record["file_name"])
        detection_utils.check_image_size(dict(record), image)
        annotations = record.get("annotations", [])
        polygons = [annotation_polygon(annotation) for annotation in annotations]
        counted = [not annotation.get("iscrowd", 0) for annotation in annotations]

        words = [polygon for polygon, count in zip(polygons, counted, strict=True) if count]
        view = self._choose_view(image.shape[1], image.shape[0], words, rng)
        image = view.of_image(image[..., ::-1] if self.image_format == "BGR" else image, self.fill)
        if self.colour:
            image = change_colours(image, self.colour, rng)
        instances, dont_care, kept = self._targets(view, polygons, counted)
        return {
            "file_name": record["file_name"],
            "height": view.height,
            "width": view.width,
            "image": torch.from_numpy(image).permute(2, 0, 1),
            "instances": instances,
            "dont_care": dont_care,
            "texts": [annotations[index].get("text") for index in kept],
        }

    def _choose_view(
        self, width: int, height: int, words: list[np.ndarray], rng: np.random.Generator
    ) -> View:
        turn = random_turn(self.rotations, rng) @ random_shear(self.shear, rng)
        if not self.crop_size:
            scale = rng.choice(self.short_sides) / min(width, height)
            return whole_view(width, height, min(scale, self.max_side / max(width, height)), turn)
        word = random_word(words, rng) if words and rng.random() < self.on_word else None
        scales = [scale * base_scale(width, height) for scale in self.scale_range]
        return crop_view(width, height, word, self.crop_size, scales, turn, rng)

    def _targets(
        self, view: View, polygons: list[np.ndarray], counted: list[bool]
    ) -> tuple[Instances, Boxes, list[int]]:
        shapes = to_shapes([view.of_points(polygon) for polygon in polygons])
        seen = shapely.intersection(shapes, shapely.box(0, 0, view.width, view.height))
        words, quads, regions, kept = [], [], [], []
        for index in np.flatnonzero(shapely.area(seen) > 0):
            polygon = outline(seen[index])
            assert polygon is not None
            quad = quad_of(polygon)
            thickness = side_lengths(quad)[1]
            enough = seen[index].area >= self.min_visible * shapes[index].area
            if counted[index] and enough and thickness >= max(self.min_height, 1.0):
                words.append(polygon)
                quads.append(quad)
                kept.append(int(index))
            else:
                regions.append(polygon)
        instances = Instances(
            (view.height, view.width),
            gt_boxes=_boxes(words),
            gt_classes=torch.zeros(len(words), dtype=torch.int64),
            gt_masks=PolygonMasks([[word.ravel()] for word in words]),
            gt_quads=torch.tensor(np.reshape(quads, (-1, 4, 2)), dtype=torch.float32),
        )
        return instances, _boxes(regions), kept


def _boxes(polygons: list[np.ndarray]) -> Boxes:
    return Boxes(torch.tensor(np.reshape([bounding_box(points) for points in polygons], (-1, 4))))

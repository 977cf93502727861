"""Between Detectron2's `Instances` and this package's words."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from detectron2.structures import Boxes, Instances, PolygonMasks, polygons_to_bitmask

from ..geometry.instance import TextInstance
from ..geometry.masks import trace
from ..geometry.polygons import joined_pieces
from ..geometry.quads import box_corners, enclosing_rectangle


class Polygons(tuple[np.ndarray, ...]):
    """A field of `Instances` with a (K, 2) array for each word. It indexes like a tensor."""

    def __getitem__(self, item: Any) -> Any:
        """One array for a whole number, and `Polygons` for a slice, a mask or indices."""
        chosen = torch.arange(len(self))[item.cpu() if torch.is_tensor(item) else item].tolist()
        at = super().__getitem__
        return at(chosen) if isinstance(chosen, int) else Polygons(map(at, chosen))

    def __repr__(self) -> str:
        return f"Polygons(num_instances={len(self)})"

    @classmethod
    def cat(cls, parts: Sequence["Polygons"]) -> "Polygons":
        return cls([polygon for part in parts for polygon in part])


def to_instances(
    words: Sequence[TextInstance], size: tuple[int, int], device: torch.device, masks: bool = False
) -> Instances:
    """`Instances` for a picture of `size` (height, width), with full-size masks if asked."""
    boxes = np.array([word.box for word in words], dtype=np.float32).reshape(-1, 4)
    quads = np.array([word.quad for word in words], dtype=np.float32).reshape(-1, 4, 2)
    instances = Instances(
        size,
        pred_boxes=Boxes(torch.from_numpy(boxes)),
        scores=torch.tensor([word.score for word in words], dtype=torch.float32),
        pred_classes=torch.zeros(len(words), dtype=torch.int64),
        pred_quads=torch.from_numpy(quads),
        pred_polygons=Polygons([word.polygon for word in words]),
    )
    if masks:
        drawn = [polygons_to_bitmask([word.polygon.ravel()], *size) for word in words]
        instances.pred_masks = torch.from_numpy(np.array(drawn, dtype=bool).reshape(-1, *size))
    return instances.to(device)


def _outlines(boxes: Boxes, masks: torch.Tensor | None) -> list[np.ndarray]:
    """The (K, 2) outline of each of (N, H, W) `masks`, or its box's where there is none."""
    corners = box_corners(boxes.tensor.double().cpu().numpy())
    traced = [None] * len(corners) if masks is None else map(trace, masks.cpu().numpy())
    pairs = zip(traced, corners, strict=True)
    return [box if points is None else points + 0.5 for points, box in pairs]


def labelled_outlines(truth: Instances) -> list[np.ndarray]:
    """Each word's (K, 2) outline, from whatever a mapper gave: polygons, bitmaps or boxes."""
    masks = truth.get_fields().get("gt_masks")
    if isinstance(masks, PolygonMasks):
        return [joined_pieces(pieces) for pieces in masks.polygons]
    return _outlines(truth.gt_boxes, masks.tensor if masks else None)


def to_words(instances: Instances) -> list[TextInstance]:
    """The words in any model's predictions: its polygons, or else its masks, or else its boxes."""
    if instances.has("pred_polygons"):
        polygons, quads = instances.pred_polygons, instances.pred_quads.double().cpu().numpy()
    else:
        masks = instances.get_fields().get("pred_masks")
        polygons = _outlines(instances.pred_boxes, masks)
        quads = polygons if masks is None else map(enclosing_rectangle, polygons)
    return list(map(TextInstance, polygons, quads, instances.scores.tolist()))

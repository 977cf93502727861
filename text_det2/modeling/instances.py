"""Between Detectron2's `Instances` and this package's words."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from detectron2.structures import BitMasks, Boxes, Instances, polygons_to_bitmask

from ..geometry.finish import finish
from ..geometry.instance import TextInstance
from ..geometry.masks import trace
from ..geometry.quads import box_corners, enclosing_rectangle


class Polygons:
    """A field of `Instances` with a (K, 2) array for each word. It indexes like a tensor."""

    def __init__(self, polygons: Sequence[np.ndarray]) -> None:
        self.polygons = list(polygons)

    def __len__(self) -> int:
        return len(self.polygons)

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter(self.polygons)

    def __getitem__(self, item: Any) -> Any:
        """One array for a whole number, and `Polygons` for a slice, a mask or indices."""
        chosen = torch.arange(len(self))[item.cpu() if torch.is_tensor(item) else item].tolist()
        if isinstance(chosen, int):
            return self.polygons[chosen]
        return Polygons([self.polygons[index] for index in chosen])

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


def in_original_picture(
    words: Sequence[TextInstance],
    seen: Sequence[int],
    record: dict[str, Any],
    device: torch.device,
    masks: bool,
) -> Instances:
    """Words found at the size `seen`. Detectron2's own post-processing rescales boxes alone."""
    height, width = record.get("height", seen[0]), record.get("width", seen[1])
    scale = np.array([width / seen[1], height / seen[0]])
    finished = finish([word.moved(scale) for word in words], width, height)
    return to_instances(finished, (height, width), device, masks)


def flat_outlines(truth: Instances) -> list[list[np.ndarray]]:
    """Each labelled word's pieces, from whatever a mapper gave: polygons, bitmaps or boxes."""
    corners = box_corners(truth.gt_boxes.tensor.cpu().numpy())
    if not truth.has("gt_masks"):
        return [[box.ravel()] for box in corners]
    if not isinstance(truth.gt_masks, BitMasks):
        return truth.gt_masks.polygons
    traced = [trace(mask) for mask in truth.gt_masks.tensor.cpu().numpy()]
    return [
        [(box if points is None else points + 0.5).ravel()]
        for points, box in zip(traced, corners, strict=True)
    ]


def to_words(instances: Instances) -> list[TextInstance]:
    """The words in any model's predictions: its polygons, or else its masks, or else its boxes."""
    instances = instances.to("cpu")
    if instances.has("pred_polygons"):
        polygons, quads = instances.pred_polygons, instances.pred_quads.double().numpy()
    else:
        polygons = quads = list(box_corners(instances.pred_boxes.tensor.double().numpy()))
        if instances.has("pred_masks"):
            traced = [trace(mask) for mask in instances.pred_masks.numpy()]
            polygons = [q if t is None else t + 0.5 for t, q in zip(traced, quads, strict=True)]
            quads = [enclosing_rectangle(polygon) for polygon in polygons]
    return list(map(TextInstance, polygons, quads, instances.scores.tolist()))

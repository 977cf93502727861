"""PAN R-CNN's stages in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..family import Array, Family, Look, Runner, Stage
from .decoder import QuadDecoder
from .text_map import TextMap

STAGES = PROPOSALS, QUADS, REFINER, MASKS = "proposals", "quads", "refiner", "masks"
_QUAD_BATCH = 64  # keeps the pooled features in the processor's cache, and bounds their memory


@dataclass(frozen=True)
class ProposalLimit:
    """How many proposals an input may have. It grows with the area, so words are never capped."""

    least: int
    per_megapixel: int

    def __call__(self, height: int, width: int) -> int:
        return max(self.least, self.per_megapixel * height * width // 10**6)


@dataclass(frozen=True)
class PanFamily(Family):
    name = "pan"
    stage_names = STAGES

    decoder: QuadDecoder
    limit: ProposalLimit
    levels: Sequence[str]  # of the pyramid, which passes between the stages channels last
    has_text_map: bool
    has_refiner: bool
    has_masks: bool

    @property
    def has_traces(self) -> bool:
        return self.has_text_map

    @property
    def stages(self) -> dict[str, Stage]:
        pyramid = [
            Array(name, (1, f"{name}_rows", f"{name}_columns", -1), is_feature=True)
            for name in self.levels
        ]
        text_map = [Array("text_map", (1, 3, "rows", "columns"))] * self.has_text_map
        proposals = [Array("boxes", ("count", 4)), Array("logits", ("count",)), *pyramid]
        quads = [Array("quads", ("count", 4, 2)), Array("scores", ("count",))]
        frames = [Array("frames", ("count", 2, 3)), *pyramid]
        image = [Array("image", (1, "height", "width", 3), "uint8"), Array("limit", (), "int64")]
        stages = {PROPOSALS: Stage(image, proposals + text_map), QUADS: Stage(proposals, quads)}
        if self.has_refiner:
            stages[REFINER] = Stage(frames, quads)
        if self.has_masks:
            stages[MASKS] = Stage(frames, [Array("masks", ("count", -1, -1))])
        return stages

    def look(self, image: np.ndarray, run: Runner, threshold: float) -> Look:
        return self.decode(
            run(PROPOSALS, image[None], self.limit(*image.shape[:2])), run, threshold
        )

    def decode(self, proposed: Sequence[Any], run: Runner, threshold: float) -> Look:
        """`look`, from the outputs of the first stage."""
        boxes, logits, *pyramid = proposed
        text_map = TextMap(pyramid.pop()[0]) if self.has_text_map else None
        quads, scores = np.empty((len(boxes), 4, 2), np.float32), np.empty_like(logits)
        for start in range(0, len(boxes), _QUAD_BATCH):
            batch = slice(start, start + _QUAD_BATCH)
            quads[batch], scores[batch] = run(QUADS, boxes[batch], logits[batch], *pyramid)
        masks = (lambda frames: run(MASKS, frames, *pyramid)[0]) if self.has_masks else None
        refine = (lambda frames: run(REFINER, frames, *pyramid)) if self.has_refiner else None
        return self.decoder(quads, scores, threshold, masks, refine, text_map)

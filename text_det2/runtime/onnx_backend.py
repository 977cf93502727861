"""Exported stages, run by ONNX Runtime."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..decoding.cascade import CascadeDecoder, Stages
from ..decoding.instance import Look
from ..decoding.pan_rcnn import ProposalLimit, QuadDecoder
from ..decoding.text_map import TextMap
from .cascade_backend import CascadeBackend
from .manifest import (
    CASCADE_STAGES,
    MASK_STAGE,
    PROPOSAL_STAGE,
    QUAD_STAGE,
    REFINE_STAGE,
    TEXT_MAP,
)
from .sessions import Session, open_stage, read_manifest
from .settings import Backend, Settings

_QUAD_BATCH = 64  # keeps the pooled features in the processor's cache, and bounds their memory


def open_export(folder: Path, device: str, threads: int) -> Backend:
    first = folder / CASCADE_STAGES[0]
    if not first.is_file():
        return PanBackend(folder, device, threads)
    stages = [open_stage(first, device, threads)]
    manifest = read_manifest(stages[0], first)
    decoder = CascadeDecoder.from_dict(manifest.decoder)
    rest = CASCADE_STAGES[1 : decoder.stage_count]
    stages += [open_stage(folder / name, device, threads) for name in rest]

    def run(index: int, pixels: np.ndarray) -> np.ndarray:
        return stages[index].run(None, {"pixels": pixels})[0]

    networks = Stages(*(partial(run, index) for index in range(len(CASCADE_STAGES))))
    return CascadeBackend(Settings(**manifest.settings), decoder, networks, is_export=True)


class PanBackend:
    is_export = True

    def __init__(self, folder: Path, device: str, threads: int) -> None:
        self._proposal_stage = open_stage(folder / PROPOSAL_STAGE, device, threads)
        manifest = read_manifest(self._proposal_stage, folder / PROPOSAL_STAGE)
        self.settings = Settings(**manifest.settings)
        self._decoder = QuadDecoder(**manifest.decoder)
        self._limit = ProposalLimit(**manifest.proposals)
        self._map_names = [output.name for output in self._proposal_stage.get_outputs()[2:]]
        self._quad_stage = open_stage(folder / QUAD_STAGE, device, threads)
        self._refine_stage = (
            open_stage(folder / REFINE_STAGE, device, threads) if manifest.has_refiner else None
        )
        self._mask_stage = (
            open_stage(folder / MASK_STAGE, device, threads) if manifest.has_masks else None
        )

    def __call__(self, image: np.ndarray, threshold: float) -> Look:
        limit = np.array(self._limit(*image.shape[:2]), dtype=np.int64)
        boxes, logits, *maps = self._proposal_stage.run(
            None, {"image": image[None], "limit": limit}
        )
        pyramid = dict(zip(self._map_names, maps, strict=True))
        text_map = TextMap(pyramid.pop(TEXT_MAP)[0]) if TEXT_MAP in pyramid else None
        quads, scores = np.empty((len(boxes), 4, 2), np.float32), np.empty_like(logits)
        for start in range(0, len(boxes), _QUAD_BATCH):
            batch = slice(start, start + _QUAD_BATCH)
            inputs = {"boxes": boxes[batch], "logits": logits[batch], **pyramid}
            # A model that ignores the logits is exported without that input.
            quads[batch], scores[batch] = self._quad_stage.run(
                None, {own.name: inputs[own.name] for own in self._quad_stage.get_inputs()}
            )

        def in_frames(stage: Session, frames: np.ndarray) -> Any:
            return stage.run(None, {"frames": frames.astype(np.float32), **pyramid})

        def masks(frames: np.ndarray) -> np.ndarray:
            return in_frames(self._mask_stage, frames)[0]

        refine = partial(in_frames, self._refine_stage) if self._refine_stage else None
        outline = masks if self._mask_stage else None
        return self._decoder(quads, scores, threshold, outline, refine, text_map)

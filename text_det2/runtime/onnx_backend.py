"""Exported stages, run by ONNX Runtime."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as onnx_errors

from ..decoding.cascade import CascadeDecoder, Stages
from ..decoding.instance import TextInstance
from ..decoding.pan_rcnn import ProposalLimit, QuadDecoder
from ..errors import InputError
from .cascade_backend import CascadeBackend
from .manifest import (
    CASCADE_STAGES,
    MANIFEST_KEY,
    MASK_STAGE,
    PROPOSAL_STAGE,
    QUAD_STAGE,
    REFINE_STAGE,
    Manifest,
)
from .settings import Backend, Settings

_QUAD_BATCH = 64  # keeps the pooled features in the processor's cache, and bounds their memory
_DAMAGED = (
    onnx_errors.Fail,
    onnx_errors.InvalidArgument,
    onnx_errors.InvalidGraph,
    onnx_errors.InvalidProtobuf,
    onnx_errors.NoSuchFile,
)


def has_cuda() -> bool:
    return "CUDAExecutionProvider" in onnxruntime.get_available_providers()


def _open_stage(path: Path, device: str, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Pictures come in all sizes, and a plan kept for each size would only hold memory.
    options.enable_mem_pattern = False
    # Idle workers spin, which would take a core from the next stage and from decoding.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    providers: list = ["CPUExecutionProvider"]
    if device != "cpu":
        providers.insert(0, ("CUDAExecutionProvider", {"device_id": device.partition(":")[2] or 0}))
    try:
        return onnxruntime.InferenceSession(path, options, providers)
    except _DAMAGED as error:
        raise InputError(f"{path}: missing or damaged. Export the model again.") from error


def _read_manifest(stage: onnxruntime.InferenceSession, path: Path) -> Manifest:
    stored = stage.get_modelmeta().custom_metadata_map
    try:
        if MANIFEST_KEY not in stored:
            raise InputError("it was not written by `text-det2 export`.")
        return Manifest.from_json(stored[MANIFEST_KEY])
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def open_export(folder: Path, device: str, threads: int) -> Backend:
    first = folder / CASCADE_STAGES[0]
    if not first.is_file():
        return PanBackend(folder, device, threads)
    stages = [_open_stage(first, device, threads)]
    manifest = _read_manifest(stages[0], first)
    decoder = CascadeDecoder.from_dict(manifest.decoder)
    rest = CASCADE_STAGES[1 : decoder.stage_count]
    stages += [_open_stage(folder / name, device, threads) for name in rest]

    def run(index: int, pixels: np.ndarray) -> np.ndarray:
        return stages[index].run(None, {"pixels": pixels})[0]

    networks = Stages(*(partial(run, index) for index in range(len(CASCADE_STAGES))))
    return CascadeBackend(Settings(**manifest.settings), decoder, networks, is_export=True)


class PanBackend:
    is_export = True

    def __init__(self, folder: Path, device: str, threads: int) -> None:
        self._proposal_stage = _open_stage(folder / PROPOSAL_STAGE, device, threads)
        manifest = _read_manifest(self._proposal_stage, folder / PROPOSAL_STAGE)
        self.settings = Settings(**manifest.settings)
        self._decoder = QuadDecoder(**manifest.decoder)
        self._limit = ProposalLimit(**manifest.proposals)
        self._level_names = [output.name for output in self._proposal_stage.get_outputs()[2:]]
        self._quad_stage = _open_stage(folder / QUAD_STAGE, device, threads)
        self._refine_stage = (
            _open_stage(folder / REFINE_STAGE, device, threads) if manifest.has_refiner else None
        )
        self._mask_stage = (
            _open_stage(folder / MASK_STAGE, device, threads) if manifest.has_masks else None
        )

    def __call__(self, image: np.ndarray, threshold: float) -> list[TextInstance]:
        limit = np.array(self._limit(*image.shape[:2]), dtype=np.int64)
        boxes, logits, *levels = self._proposal_stage.run(
            None, {"image": image[None], "limit": limit}
        )
        pyramid = dict(zip(self._level_names, levels, strict=True))
        quads, scores = np.empty((len(boxes), 4, 2), np.float32), np.empty_like(logits)
        for start in range(0, len(boxes), _QUAD_BATCH):
            batch = slice(start, start + _QUAD_BATCH)
            inputs = {"boxes": boxes[batch], "logits": logits[batch], **pyramid}
            # A model that ignores the logits is exported without that input.
            quads[batch], scores[batch] = self._quad_stage.run(
                None, {own.name: inputs[own.name] for own in self._quad_stage.get_inputs()}
            )

        def in_frames(stage: onnxruntime.InferenceSession, frames: np.ndarray) -> Any:
            return stage.run(None, {"frames": frames.astype(np.float32), **pyramid})

        def masks(frames: np.ndarray) -> np.ndarray:
            return in_frames(self._mask_stage, frames)[0]

        refine = partial(in_frames, self._refine_stage) if self._refine_stage else None
        return self._decoder(quads, scores, threshold, masks if self._mask_stage else None, refine)

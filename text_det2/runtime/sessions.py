"""ONNX Runtime sessions of exported stages."""

from pathlib import Path

import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as onnx_errors

from ..errors import InputError
from .manifest import MANIFEST_KEY, Manifest

_DAMAGED = (
    onnx_errors.Fail,
    onnx_errors.InvalidArgument,
    onnx_errors.InvalidGraph,
    onnx_errors.InvalidProtobuf,
    onnx_errors.NoSuchFile,
)


def has_cuda() -> bool:
    return "CUDAExecutionProvider" in onnxruntime.get_available_providers()


def open_stage(path: Path, device: str, threads: int) -> onnxruntime.InferenceSession:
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


def read_manifest(stage: onnxruntime.InferenceSession, path: Path) -> Manifest:
    stored = stage.get_modelmeta().custom_metadata_map
    try:
        if MANIFEST_KEY not in stored:
            raise InputError("it was not written by `text-det2 export`.")
        return Manifest.from_json(stored[MANIFEST_KEY])
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


Session = onnxruntime.InferenceSession

"""ONNX Runtime sessions of exported stages."""

import ctypes
import os
from pathlib import Path
from weakref import WeakSet

import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as onnx_errors

from ..errors import InputError

_DAMAGED = (
    onnx_errors.Fail,
    onnx_errors.InvalidArgument,
    onnx_errors.InvalidGraph,
    onnx_errors.InvalidProtobuf,
    onnx_errors.NoSuchFile,
)
_CUDA = "CUDAExecutionProvider"
_sessions: WeakSet[onnxruntime.InferenceSession] = WeakSet()

onnxruntime.disable_telemetry_events()  # on Windows, some builds ignore ORT_DISABLE_TELEMETRY


class CudaError(InputError):
    """ONNX Runtime was built for CUDA, but cannot use the device."""


def _keep_inherited_sessions() -> None:
    """Freeing a session waits for its threads. A forked child has none, and would wait for ever."""
    for session in _sessions:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_keep_inherited_sessions)


def has_cuda() -> bool:
    return _CUDA in onnxruntime.get_available_providers()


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
        providers.insert(0, (_CUDA, {"device_id": device.partition(":")[2] or 0}))
    advice = "Check the device's number, the driver, and the CUDA and cuDNN that it was built for."
    try:
        # Its fallback would move to the CPU, and say so on standard output, among the results.
        session = onnxruntime.InferenceSession(path, options, providers, enable_fallback=False)
    except (*_DAMAGED, RuntimeError, onnx_errors.EPFail, onnx_errors.RuntimeException) as error:
        if device == "cpu":
            raise InputError(f"{path}: missing or damaged. Export the model again.") from error
        open_stage(path, "cpu", 1)  # raises if the fault is the file's
        raise CudaError(f"ONNX Runtime cannot use {device}: {error}. {advice}") from error
    if device != "cpu" and _CUDA not in session.get_providers():
        raise CudaError(f"ONNX Runtime cannot load its provider for {device}. {advice}")
    _sessions.add(session)
    return session

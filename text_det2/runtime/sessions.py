"""ONNX Runtime sessions of exported stages."""

import ctypes
import os
import sys
from collections.abc import Collection
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np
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


@cache
def _load_cuda_libraries() -> None:
    """Those that pip installed are on no search path."""
    with redirect_stdout(sys.stderr):  # it prints its failures, and results go to standard output
        onnxruntime.preload_dlls()


def _kind_and_number(device: str) -> tuple[str, int]:
    kind, _, number = device.partition(":")
    return kind, int(number or 0)


def open_stage(
    path: Path, device: str, threads: int, rewritten: bytes | None = None
) -> onnxruntime.InferenceSession:
    """The network in a file, or what was `rewritten` from it."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Pictures come in all sizes, and a plan kept for each size would only hold memory.
    options.enable_mem_pattern = False
    # Idle workers spin, which would take a core from the next stage and from decoding.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    providers: list = ["CPUExecutionProvider"]
    if device != "cpu":
        _load_cuda_libraries()
        # An exhaustive search would time every convolution again for each new size of input.
        search = {"cudnn_conv_algo_search": "HEURISTIC"}
        providers.insert(0, (_CUDA, {"device_id": _kind_and_number(device)[1], **search}))
    advice = "Check the device's number, the driver, and the CUDA and cuDNN that it was built for."
    try:
        # Its fallback would move to the CPU, and say so on standard output, among the results.
        session = onnxruntime.InferenceSession(
            rewritten or path, options, providers, enable_fallback=False
        )
    except (*_DAMAGED, RuntimeError, onnx_errors.EPFail, onnx_errors.RuntimeException) as error:
        if device == "cpu":
            raise InputError(f"{path}: missing or damaged. Export the model again.") from error
        open_stage(path, "cpu", 1)  # raises if the fault is the file's
        raise CudaError(f"ONNX Runtime cannot use {device}: {error}. {advice}") from error
    if device != "cpu" and _CUDA not in session.get_providers():
        raise CudaError(f"ONNX Runtime cannot load its provider for {device}. {advice}")
    _sessions.add(session)
    return session


def run_stage(
    session: onnxruntime.InferenceSession,
    inputs: dict[str, np.ndarray | onnxruntime.OrtValue],
    features: Collection[str],
    device: str,
) -> list[Any]:
    """The outputs as arrays, but for `features`, which stay `OrtValue`s on `device`."""
    binding = session.io_binding()  # one for each call, since threads share a session
    # An input that the network ignores is not in its export.
    for name in (array.name for array in session.get_inputs()):
        is_array = isinstance(value := inputs[name], np.ndarray)
        (binding.bind_cpu_input if is_array else binding.bind_ortvalue_input)(name, value)
    names = [array.name for array in session.get_outputs()]
    for name in names:
        binding.bind_output(name, *_kind_and_number(device if name in features else "cpu"))
    session.run_with_iobinding(binding)
    outputs = zip(names, binding.get_outputs(), strict=True)
    return [value if name in features else value.numpy() for name, value in outputs]

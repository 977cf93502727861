"""Exported stages, run by ONNX Runtime."""

from pathlib import Path
from typing import Any

import numpy as np
from onnxruntime import OrtValue

from ..errors import InputError
from ..families import FAMILIES
from ..families.backend import Backend
from ..families.manifest import MANIFEST_KEY, read_manifest, stage_file
from .sessions import open_stage, run_stage


def first_stages(folder: Path) -> list[Path]:
    """The files with which an export of each family would begin."""
    return [stage_file(folder, family.stage_names[0]) for family in FAMILIES.values()]


def open_export(folder: Path, device: str, threads: int) -> Backend:
    path = next(filter(Path.is_file, first_stages(folder)))
    first_name = path.stem
    # CUDA has no kernels for its operators, and would hand each back to the CPU.
    if device == "cpu" and (int8 := stage_file(folder, first_name, int8=True)).is_file():
        path = int8
    first = open_stage(path, device, threads)
    stored, outputs = first.get_modelmeta().custom_metadata_map, first.get_outputs()
    try:
        if MANIFEST_KEY not in stored:
            raise InputError("it was not written by `text-det2 export`.")
        settings, family = read_manifest(stored[MANIFEST_KEY], [output.name for output in outputs])
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    stages, sessions = family.stages, {first_name: first}
    for name in list(stages)[1:]:
        sessions[name] = open_stage(stage_file(folder, name), device, threads)
    features = {a.name for stage in stages.values() for a in stage.outputs if a.is_feature}

    def run(stage: str, *inputs: Any) -> list[Any]:
        given = {
            array.name: x if isinstance(x, OrtValue) else np.asarray(x, array.dtype, order="C")
            for array, x in zip(stages[stage].inputs, inputs, strict=True)
        }
        return run_stage(sessions[stage], given, features, device)

    return Backend(settings, family, run, is_export=True)

"""Exported stages, run by ONNX Runtime."""

from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..families import FAMILIES
from ..families.backend import Backend
from ..families.manifest import MANIFEST_KEY, read_manifest, stage_file
from .sessions import open_stage


def first_stages(folder: Path) -> list[Path]:
    """The files with which an export of each family would begin."""
    return [stage_file(folder, family.stage_names[0]) for family in FAMILIES.values()]


def open_export(folder: Path, device: str, threads: int) -> Backend:
    path = next(filter(Path.is_file, first_stages(folder)))
    first = open_stage(path, device, threads)
    stored, outputs = first.get_modelmeta().custom_metadata_map, first.get_outputs()
    try:
        if MANIFEST_KEY not in stored:
            raise InputError("it was not written by `text-det2 export`.")
        settings, family = read_manifest(stored[MANIFEST_KEY], [output.name for output in outputs])
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    stages, sessions = family.stages, {path.stem: first}
    for name in list(stages)[1:]:
        sessions[name] = open_stage(stage_file(folder, name), device, threads)

    def run(stage: str, *inputs: Any) -> list[np.ndarray]:
        pairs = zip(stages[stage].inputs, inputs, strict=True)
        given = {array.name: np.asarray(value, array.dtype) for array, value in pairs}
        # An input that the network ignores is not in its export.
        used = {array.name: given[array.name] for array in sessions[stage].get_inputs()}
        return sessions[stage].run(None, used)

    return Backend(settings, family, run, is_export=True)

"""Tracing each of a model's stages into an ONNX graph."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import onnxruntime
import torch
from torch import Tensor

from ..atomic import write_files
from ..families import FAMILIES, Array
from ..families.backend import Settings
from ..families.manifest import MANIFEST_KEY, stage_file, write_manifest
from ..modeling.stages import Stages
from .calibration import calibration_crops
from .quantisation import quantised

OPSET = 17  # RoIAlign is exact from 16


@torch.no_grad()
def write_export(
    stages: Stages, settings: Settings, folder: Path, int8: Sequence[Path] = ()
) -> None:
    """Write the stages of a model on the CPU into `folder`, in the place of any earlier export."""
    files: dict[Path, bytes] = {}
    examples: dict[str, Tensor] = {}
    for name, (inputs, outputs) in stages.family.stages.items():
        tensors = [examples[a.name] if a.name in examples else _example(a) for a in inputs]
        graph = _folded(_traced(stages, name, tensors))
        is_first = not files
        if is_first:
            manifest = write_manifest(settings, stages.family)
            onnx.helper.set_model_props(graph, {MANIFEST_KEY: manifest})
        files[stage_file(folder, name)] = graph.SerializeToString()
        if is_first and int8:
            graph = quantised(graph, calibration_crops(int8))
            files[stage_file(folder, name, int8=True)] = graph.SerializeToString()
        examples |= zip((array.name for array in outputs), stages(name, *tensors), strict=True)
    names = {name for kind in FAMILIES.values() for name in kind.stage_names}
    known = {stage_file(folder, name, is_int8) for name in names for is_int8 in (False, True)}
    write_files(files, remove=list(known - set(files)))


def _example(array: Array) -> Tensor:
    lengths = {"count": 3, "height": 128}
    shape = [lengths.get(side, 192) if isinstance(side, str) else side for side in array.shape]
    return torch.randint(5, 50, shape).to(getattr(torch, array.dtype))


def _traced(stages: Stages, name: str, tensors: list[Tensor]) -> bytes:
    (inputs, outputs), stream = stages.family.stages[name], io.BytesIO()
    free_axes = {
        array.name: {axis: side for axis, side in enumerate(array.shape) if isinstance(side, str)}
        for array in (*inputs, *outputs)
    }
    with warnings.catch_warnings():
        # The tracer warns of each assertion in Detectron2, and of its own deprecation.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            stages.eval(),
            (name, *tensors),
            stream,
            input_names=[array.name for array in inputs],
            output_names=[array.name for array in outputs],
            dynamic_axes=free_axes,
            opset_version=OPSET,
            dynamo=False,
        )
    return stream.getvalue()


def _folded(traced: bytes) -> onnx.ModelProto:
    """The graph with its constants folded, which opens sooner. It is still plain ONNX."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.log_severity_level = 3
    with TemporaryDirectory() as folder:
        options.optimized_model_filepath = str(Path(folder) / "folded.onnx")
        onnxruntime.InferenceSession(traced, options, ["CPUExecutionProvider"])
        graph = onnx.load(options.optimized_model_filepath)
    del graph.opset_import[:]  # it lists every domain that ONNX Runtime knows
    graph.opset_import.add(version=OPSET)
    return graph

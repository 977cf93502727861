"""A trained model's stages as ONNX files, for `TextDetector` and `text-det2 detect`."""

import io
import warnings
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnx
import onnxruntime
import torch
from detectron2.config import CfgNode
from torch import Tensor, nn

from .atomic import write_files
from .engine.backend import load_trained, settings_of
from .errors import InputError
from .modeling import PanRCNN, QuadROIHeads, TextCascade, TextRPN
from .modeling.cascade.phases import ENGLISH, INSTANCES, TURNS
from .runtime.manifest import (
    CASCADE_STAGES,
    MANIFEST_KEY,
    MASK_STAGE,
    PAN_STAGES,
    PROPOSAL_STAGE,
    QUAD_STAGE,
    REFINE_STAGE,
    TEXT_MAP,
    Manifest,
)

OPSET = 17  # RoIAlign is exact from 16

Graphs = dict[str, onnx.ModelProto]  # by file name, the first stage first


class ProposalStage(nn.Module):
    """From (1, H, W, 3) RGB bytes to boxes, logits, the channels-last pyramid and any text map."""

    def __init__(self, model: PanRCNN) -> None:
        super().__init__()
        self.model = model

    def forward(self, image: Tensor, limit: Tensor) -> tuple[Tensor, ...]:
        model, rpn = self.model, self.model.proposal_generator
        pixels = image.permute(0, 3, 1, 2)
        if model.input_format == "BGR":
            pixels = pixels[:, [2, 1, 0]]
        features = model.backbone((pixels.float() - model.pixel_mean) * (1 / model.pixel_std))
        boxes, logits = rpn.propose(features, rpn.run_levels(features), 0, image.shape[1:3], limit)
        levels = [features[name] for name in model.roi_heads.in_features]
        text_maps = [] if (head := model.roi_heads.text_map) is None else [head(levels[0])]
        return boxes, logits, *(level.permute(0, 2, 3, 1) for level in levels), *text_maps


class QuadStage(nn.Module):
    """From any number of those boxes, and the pyramid, to (N, 4, 2) quads and their scores."""

    def __init__(self, heads: QuadROIHeads) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, boxes: Tensor, logits: Tensor, *levels: Tensor) -> tuple[Tensor, Tensor]:
        return self.heads.quad_stage([level.permute(0, 3, 1, 2) for level in levels], boxes, logits)


class RefineStage(nn.Module):
    """From the (N, 2, 3) frames of quads, and the pyramid, to better quads and their scores."""

    def __init__(self, heads: QuadROIHeads) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, frames: Tensor, *levels: Tensor) -> tuple[Tensor, Tensor]:
        return self.heads.refine_stage([level.permute(0, 3, 1, 2) for level in levels], frames)


class MaskStage(nn.Module):
    """From (N, 2, 3) frames and the pyramid to (N, H, W) probabilities."""

    def __init__(self, heads: QuadROIHeads) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, frames: Tensor, *levels: Tensor) -> Tensor:
        return self.heads.mask_stage([level.permute(0, 3, 1, 2) for level in levels], frames)


class CascadeStage(nn.Module):
    """One of the cascade's networks, from (N, H, W, C) bytes."""

    def __init__(self, model: TextCascade, turn: str) -> None:
        super().__init__()
        self.model, self.turn = model, turn

    def forward(self, pixels: Tensor) -> Tensor:
        return self.model.stage(self.turn, pixels)


def _trace(
    stage: nn.Module, inputs: dict[str, Tensor], outputs: list[str], free_axes: dict[str, Any]
) -> onnx.ModelProto:
    stream = io.BytesIO()
    with warnings.catch_warnings():
        # The tracer warns of each assertion in Detectron2, and of its own deprecation.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            stage.eval(),
            tuple(inputs.values()),
            stream,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: free_axes[name] for name in [*inputs, *outputs]},
            opset_version=OPSET,
            dynamo=False,
        )
    return _folded(stream.getvalue())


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


@torch.no_grad()
def export_model(cfg: CfgNode, folder: Path) -> None:
    """Write the model of `cfg`, with the weights of MODEL.WEIGHTS, into `folder`."""
    cfg = cfg.clone()
    cfg.defrost()
    cfg.MODEL.DEVICE = "cpu"
    model = load_trained(cfg)
    graphs_of = _cascade_graphs if isinstance(model, TextCascade) else _pan_graphs
    graphs, manifest = graphs_of(cfg, model)
    onnx.helper.set_model_props(next(iter(graphs.values())), {MANIFEST_KEY: manifest.to_json()})
    stale = {*PAN_STAGES, *CASCADE_STAGES} - set(graphs)  # or they would be opened instead
    files = {folder / name: graph.SerializeToString() for name, graph in graphs.items()}
    write_files(files, remove=[folder / name for name in stale])


def _cascade_graphs(cfg: CfgNode, model: TextCascade) -> tuple[Graphs, Manifest]:
    graphs = {}
    for name, turn in zip(CASCADE_STAGES, TURNS[: model.decoder.stage_count], strict=False):
        pixels = torch.randint(256, (2, 64, 128, 4 if turn == INSTANCES else 3), dtype=torch.uint8)
        free_axes = {"pixels": {0: "count", 1: "height", 2: "width"}, turn: {0: "count"}}
        if turn != ENGLISH:
            free_axes[turn] |= {2: "rows", 3: "columns"}
        graphs[name] = _trace(CascadeStage(model, turn), {"pixels": pixels}, [turn], free_axes)
    return graphs, Manifest(asdict(settings_of(cfg, model)), asdict(model.decoder))


def _pan_graphs(cfg: CfgNode, model: nn.Module) -> tuple[Graphs, Manifest]:
    rpn, heads = getattr(model, "proposal_generator", None), getattr(model, "roi_heads", None)
    if not (isinstance(rpn, TextRPN) and isinstance(heads, QuadROIHeads)):
        raise InputError(
            "Only a cascade, or a model with TextRPN and QuadROIHeads, can be exported. "
            "`detect --model` runs any other from its run folder."
        )
    names = list(heads.in_features)
    free_axes: dict[str, Any] = {"image": {1: "height", 2: "width"}, "limit": {}}
    free_axes |= {name: {1: f"{name}_rows", 2: f"{name}_columns"} for name in names}
    free_axes[TEXT_MAP] = {2: "rows", 3: "columns"}
    listed = ["boxes", "logits", "quads", "scores", "frames", "masks"]
    free_axes |= {name: {0: "count"} for name in listed}

    image = torch.randint(256, (1, 192, 256, 3), dtype=torch.uint8)
    inputs = {"image": image, "limit": torch.tensor(5)}
    first, passed = ProposalStage(model), ["boxes", "logits", *names]
    outputs = passed if heads.text_map is None else [*passed, TEXT_MAP]
    graphs = {PROPOSAL_STAGE: _trace(first, inputs, outputs, free_axes)}
    inputs = dict(zip(passed, first(*inputs.values()), strict=False))
    graphs[QUAD_STAGE] = _trace(QuadStage(heads), inputs, ["quads", "scores"], free_axes)
    inputs = {"frames": torch.rand(3, 2, 3) * 50} | {name: inputs[name] for name in names}
    if has_refiner := heads.refiner is not None:
        graphs[REFINE_STAGE] = _trace(RefineStage(heads), inputs, ["quads", "scores"], free_axes)
    # A model whose result is the quad never needs its masks.
    has_masks = heads.mask_head is not None and cfg.TEST.SHAPE != "quad"
    if has_masks:
        graphs[MASK_STAGE] = _trace(MaskStage(heads), inputs, ["masks"], free_axes)

    return graphs, Manifest(
        settings=asdict(settings_of(cfg, model)),
        decoder=asdict(heads.decoder),
        proposals=asdict(rpn.test_limit),
        has_masks=has_masks,
        has_refiner=has_refiner,
    )

"""Eight-bit arithmetic for a first stage's convolutions, as far in as their outputs survive it.

ONNX Runtime's own quantiser leaves the pyramid at 9 dB, and this at 24: it gives each channel its
own step, lets later weights make up for each rounding, and corrects each bias.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from onnx import NodeProto, helper, numpy_helper
from torch import Tensor
from torch.nn import functional as F

from ..errors import InputError

_LARGEST_WEIGHT = 63  # without VNNI, x86 adds two products in 16 bits, which larger ones overflow
_OUTLIERS = 1e-4  # the share of a channel's values that may be clipped
_MOST_NOISE = 10 ** (-19 / 10)  # of a tensor's variance. Layers with more stay in floats.
_PATCHES = 600  # from each picture, to learn how a layer's inputs vary together


class _Bytes(NamedTuple):
    """A (B, C, H, W) tensor of the graph, on the calibration pictures."""

    exact: Tensor
    steps: Tensor  # what the export computes, in whole steps from `zero`
    step: Tensor  # (C, 1, 1)
    zero: int

    @classmethod
    def of(cls, exact: Tensor, computed: Tensor, zero: int, per_channel: bool) -> "_Bytes":
        values = exact.transpose(0, 1).flatten(1).abs()
        top = values.topk(max(1, round(_OUTLIERS * values.shape[1]))).values[:, -1, None, None]
        step = top.clamp(min=top.max().clamp(min=1e-6) / (30 if per_channel else 1)) / (255 - zero)
        return cls(exact, (computed / step).round().clamp(-zero, 255 - zero), step, zero)

    @property
    def noise(self) -> float:
        errors = (self.steps * self.step - self.exact).square().mean(dim=(0, 2, 3))
        return (errors.sum() / self.exact.var(dim=(0, 2, 3)).sum()).item()

    @property
    def scale(self) -> float:
        """The one scale that a fused operator takes. The rest of `step` is in the weights."""
        return self.step.max().item()


def _rounded(weights: Tensor, patches: Tensor) -> Tensor:
    """(O, K) whole numbers that act on (N, K) `patches` as the weights do, in the way of GPTQ."""
    covariance = patches.T.cov().double().reshape(patches.shape[1], -1)
    covariance += (0.003 * covariance.diagonal().mean() + 1e-9) * torch.eye(len(covariance))
    factor = torch.linalg.cholesky(covariance.inverse(), upper=True).float()
    for k in range(weights.shape[1]):
        error = weights[:, k] - weights[:, k].round().clamp(-_LARGEST_WEIGHT, _LARGEST_WEIGHT)
        weights[:, k:] -= error[:, None] * factor[k, k:] / factor[k, k]
    return weights.round()


class _Quantiser:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self.graph, self.nodes = graph, list[NodeProto]()
        self.constants = {i.name: torch.tensor(numpy_helper.to_array(i)) for i in graph.initializer}
        self.users: dict[str, list[NodeProto]] = defaultdict(list)
        for node in graph.node:
            for name in node.input:
                self.users[name].append(node)
        self.known: dict[str, _Bytes] = {}

    def add(self, kind: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        """A node whose inputs are names or arrays."""
        output, names = output or f"int8/{len(self.nodes)}", []
        for index, value in enumerate(inputs):
            names.append(value if isinstance(value, str) else f"{output}/{index}")
            if not isinstance(value, str):
                self.graph.initializer.append(numpy_helper.from_array(np.asarray(value), names[-1]))
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def read(self, name: str) -> str:
        x = self.known[name]
        return self.add("DequantizeLinear", f"{name}/bytes", np.float32(x.scale), np.uint8(x.zero))

    def write(self, name: str, x: _Bytes, result: str) -> None:
        self.known[name], scale, zero = x, np.float32(x.scale), np.uint8(x.zero)
        stored = self.add("QuantizeLinear", result, scale, zero, output=f"{name}/bytes")
        per_channel = x.step.flatten().numpy(), np.full(len(x.step), zero)
        ranges = per_channel if x.step.min() < x.scale else (scale, zero)
        self.add("DequantizeLinear", stored, *ranges, output=name)  # for layers in floats

    def start(self, pictures: np.ndarray) -> None:
        """The pixels are bytes already. Their normalisation goes into the first weights."""
        chain = [self.users[self.graph.input[0].name]]
        for _ in range(3):
            chain.append(self.users[chain[-1][0].output[0]] if chain[-1] else [])
        chain = [[node for node in nodes if node.op_type != "Shape"] for nodes in chain]
        if [node.op_type for nodes in chain for node in nodes] != [
            "Transpose",
            "Cast",
            "Sub",
            "Mul",
        ]:
            raise InputError("Eight bits need a model whose INPUT.FORMAT is RGB.")
        mean, step = (self.constants[nodes[0].input[1]] for nodes in chain[2:])
        pixels, zero = torch.tensor(pictures).permute(0, 3, 1, 2).float(), round(mean.mean().item())
        name = chain[3][0].output[0]
        self.known[name] = _Bytes((pixels - mean) * step, pixels - zero, step, zero)
        self.add("Transpose", self.graph.input[0].name, output=f"{name}/bytes", perm=[0, 3, 1, 2])

    def conv(self, node: NodeProto) -> bool:
        x, (weight, *bias) = self.known[node.input[0]], [self.constants[n] for n in node.input[1:]]
        given = {item.name: helper.get_attribute_value(item) for item in node.attribute}
        walk = {"stride": given["strides"], "dilation": given["dilations"]}
        walk["padding"], groups = given["pads"][:2], given["group"]
        exact = F.conv2d(x.exact, weight, *bias, groups=groups, **walk)

        steps = x.step.reshape(groups, -1, 1, 1).repeat_interleave(len(weight) // groups, dim=0)
        rows = (weight * steps).flatten(1)
        unit = rows.abs().amax(dim=1).clamp(min=1e-12) / _LARGEST_WEIGHT
        rows = rows / unit[:, None]
        if groups == 1:
            every = exact[0, 0].numel() // _PATCHES | 1
            patches = [F.unfold(one, weight.shape[2:], **walk).T[::every] for one in x.steps]
            rows = _rounded(rows, torch.cat(patches))
        whole = rows.round().view_as(weight)
        sums = F.conv2d(x.steps, whole, groups=groups, **walk)
        offsets = (exact.mean(dim=(0, 2, 3)) / unit - sums.mean(dim=(0, 2, 3))).round()
        computed = (sums + offsets[:, None, None]) * unit[:, None, None]

        name, zero = node.output[0], 128
        if [user.op_type for user in self.users[name]] == ["Relu"]:  # the lowest byte clips too
            name, zero, exact = self.users[name][0].output[0], 0, exact.relu()
        y = _Bytes.of(
            exact, computed, zero, {user.op_type for user in self.users[name]} == {"Conv"}
        )
        if not y.noise <= _MOST_NOISE or offsets.abs().max() > 2**30:
            return False
        scales = (unit / y.step.flatten() * y.scale / x.scale).numpy()
        weights = whole.char().numpy(), scales, np.zeros(len(whole), np.int8)
        biases = offsets.int().numpy(), scales * np.float32(x.scale)
        operands = (self.add("DequantizeLinear", *parts, axis=0) for parts in (weights, biases))
        self.write(name, y, self.add("Conv", self.read(node.input[0]), *operands, **given))
        return True

    def sum(self, node: NodeProto) -> bool:
        a, b = (self.known[name] for name in node.input)
        y = _Bytes.of(a.exact + b.exact, a.steps * a.step + b.steps * b.step, 128, False)
        if is_intact := y.noise <= _MOST_NOISE:
            self.write(node.output[0], y, self.add("Add", *map(self.read, node.input)))
        return is_intact

    def take(self, node: NodeProto) -> None:
        inputs = [name in self.known for name in node.input]
        is_done = (
            (node.op_type == "Conv" and inputs[0] and self.conv(node))
            or (node.op_type == "Add" and all(inputs) and self.sum(node))
            or (node.op_type == "Relu" and node.output[0] in self.known)
        )
        if not is_done:
            self.nodes.append(node)


@torch.no_grad()
def quantised(model: onnx.ModelProto, pictures: np.ndarray) -> onnx.ModelProto:
    """A first stage in ONNX's QDQ form, calibrated on (B, H, W, 3) RGB bytes."""
    graph = model.graph
    quantiser = _Quantiser(graph)
    quantiser.start(pictures)
    for node in graph.node:
        quantiser.take(node)
    needed, nodes = {output.name for output in graph.output}, list[NodeProto]()
    for node in reversed(quantiser.nodes):
        if not needed.isdisjoint(node.output):
            nodes.insert(0, node)
            needed.update(node.input)
    constants = [constant for constant in graph.initializer if constant.name in needed]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, constants))
    return model

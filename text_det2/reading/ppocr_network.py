"""PP-OCR's recognition network, rewritten in memory to run faster."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, TensorProto
from onnx.helper import make_node, make_opsetid
from onnx.numpy_helper import from_array, to_array

_CONTRIB = "com.microsoft"
_LARGEST = 63  # without VNNI, sums of larger products overflow 16 bits


def quickened(path: Path, least_weights: int) -> bytes:
    """The network for any height, for a CPU, with layers of at least this size in integers."""
    model = onnx.load(path)
    graph = model.graph
    graph.input[0].type.tensor_type.shape.dim[2].dim_param = "height"
    weights = {tensor.name: tensor for tensor in graph.initializer}
    readers = {name: node for node in graph.node for name in node.input}
    nodes: list[NodeProto] = []
    for node in graph.node:
        if node.op_type == "AveragePool":
            nodes += _pooling_all_rows(node)
        elif _product_size(node, weights) >= least_weights:
            bias = _taken_bias(readers[node.output[0]], weights)
            nodes += _in_integers(node, weights[node.input[1]], bias)
        else:
            nodes.append(node)
    del graph.node[:], graph.value_info[:]
    graph.node.extend(nodes)
    model.opset_import.append(make_opsetid(_CONTRIB, 1))
    return bytes(model.SerializeToString())


def _pooling_all_rows(pool: NodeProto) -> Iterator[NodeProto]:
    """The original takes the three rows that are left of 48, and two columns."""
    row = f"{pool.output[0]}.row"
    yield make_node("ReduceMean", pool.input, [row], axes=[2])
    yield make_node("AveragePool", [row], pool.output, kernel_shape=[1, 2], strides=[1, 2])


def _product_size(node: NodeProto, weights: dict[str, TensorProto]) -> int:
    """How many weights a matrix product or a 1 × 1 convolution has. Anything else has 0."""
    if node.op_type not in ("Conv", "MatMul") or node.input[1] not in weights:
        return 0
    rows, columns, *kernel = weights[node.input[1]].dims
    return int(rows * columns) if np.prod(kernel) == 1 else 0


def _taken_bias(follower: NodeProto, weights: dict[str, TensorProto]) -> str:
    """The name of what `follower` added, if anything. The product adds it at no cost."""
    if follower.op_type != "Add" or follower.input[1] not in weights:
        return ""
    follower.op_type, bias = "Identity", weights[follower.input.pop()]
    bias.CopyFrom(from_array(to_array(bias).ravel(), bias.name))
    return str(bias.name)


def _in_integers(node: NodeProto, weight: TensorProto, bias: str) -> Iterator[NodeProto]:
    """A matrix product or a 1 × 1 convolution. `weight` is rounded in place."""
    is_convolution, name = node.op_type == "Conv", weight.name
    matrix = to_array(weight)[:, :, 0, 0].T if is_convolution else to_array(weight)
    scales = np.abs(matrix).max(axis=0).clip(1e-12) / _LARGEST
    weight.CopyFrom(from_array((matrix / scales).round().astype(np.int8), name))
    yield make_node("Constant", [], [f"{name}.scales"], value=from_array(scales))
    source, result = node.input[0], node.output[0]
    if is_convolution:  # channels last; the runtime cancels transposes that follow each other
        source, result = f"{name}.source", f"{name}.result"
        yield make_node("Transpose", node.input[:1], [source], perm=[0, 2, 3, 1])
    inputs = [source, name, f"{name}.scales", "", bias]
    yield make_node("DynamicQuantizeMatMul", inputs, [result], domain=_CONTRIB)
    if is_convolution:
        yield make_node("Transpose", [result], node.output, perm=[0, 3, 1, 2])

"""An encoder's weights in int8, and its graph in float32 for CUDA, which has no int8 kernels."""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, helper

CONTRIB = "com.microsoft"
TRANSPOSED = "_Transposed"  # It ends the name of a matrix that is stored as [inputs, outputs].
_LARGEST_INTEGER = 64  # All eight bits can overflow on processors without VNNI.


def quantized_weight(name: str, weight: NDArray[np.float32]) -> dict[str, NDArray[Any]]:
    """Return a matrix as integers and the step of each column, by their names in a graph."""
    steps = np.maximum(np.abs(weight).max(axis=0), 1e-12) / _LARGEST_INTEGER
    return {f"{name}_quantized": np.rint(weight / steps).astype(np.int8), f"{name}_scale": steps}


def in_floats(content: bytes, lengths: str | None = None) -> bytes:
    """Return the same function, less the rounding of activations. The weights widen at load.

    With the name of an input for their `lengths`, an encoder reads several padded texts at once.
    """
    model = onnx.load_from_string(content)
    unrounded = {
        node.output[0]: node.input[0]
        for node in model.graph.node
        if node.op_type == "DynamicQuantizeLinear"
    }

    def widened(node: NodeProto) -> list[NodeProto]:
        name = node.output[0]
        cast, weight, product = (f"{name}.{part}" for part in ("cast", "weight", "product"))
        if node.op_type == "QAttention":
            states, integers, bias, _, steps, *_ = node.input
            inputs = [unrounded[states], weight, bias]
            nodes = [helper.make_node("Attention", inputs, [name], domain=CONTRIB)]
            nodes[0].attribute.extend(node.attribute)
        elif node.op_type == "DynamicQuantizeMatMul":
            states, integers, steps, _, bias = node.input
            nodes = [helper.make_node("MatMul", [states, weight], [product if bias else name])]
            nodes += [helper.make_node("Add", [product, bias], [name])] if bias else []
        else:
            return []
        return [
            helper.make_node("Cast", [integers], [cast], to=onnx.TensorProto.FLOAT),
            helper.make_node("Mul", [cast, steps], [weight]),
            *nodes,
        ]

    replace_nodes(model.graph, widened)
    if lengths:
        _free_batch_axis(model.graph, lengths)
    return bytes(model.SerializeToString())


def _free_batch_axis(graph: onnx.GraphProto, lengths: str) -> None:
    """It was traced on one text, which only attention that was left unfused still assumes."""
    if any(node.op_type == "Softmax" for node in graph.node):
        return
    for value in (*graph.input, *graph.output):
        value.type.tensor_type.shape.dim[0].dim_param = "texts"
    graph.input.append(helper.make_tensor_value_info(lengths, onnx.TensorProto.INT32, ["texts"]))
    for node in graph.node:
        if node.op_type == "Attention":
            node.input.append(lengths)


def replace_nodes(graph: onnx.GraphProto, rewrite: Callable[[NodeProto], list[NodeProto]]) -> None:
    """Swap each node for those that `rewrite` gives, if any, and drop what nothing then needs."""
    needed = {output.name for output in graph.output}
    kept: list[NodeProto] = []
    for old in reversed(graph.node):
        if not needed.isdisjoint(old.output):
            for node in reversed(rewrite(old) or [old]):
                needed.update(node.input)
                kept.append(node)
    del graph.node[:]
    graph.node.extend(reversed(kept))

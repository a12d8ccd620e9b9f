"""From a torch network to an int8 ONNX graph, and back."""

import contextlib
import io
import logging
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import onnx
import torch
from onnx import NodeProto, helper, numpy_helper
from torch import Tensor, nn

from gistfit.errors import ModelError
from gistfit.runtime.float_graph import CONTRIB, TRANSPOSED, quantized_weight, replace_nodes
from gistfit.runtime.folder import GRAPH, ModelFolder
from gistfit.training.loop import CHECKPOINT, read_checkpoint

# The head's small products stay in float: they cost little, and decide close calls.
_SMALLEST_QUANTIZED = 100_000


def export_graph(
    network: nn.Module, inputs: Mapping[str, Tensor], axes: Mapping[str, list[int]]
) -> bytes:
    """Export `network`, with these `axes` of its example `inputs` left free."""
    free = {name: dict.fromkeys(axes[name], torch.export.Dim.DYNAMIC) for name in inputs}
    with _quiet():
        program = torch.onnx.export(
            network.eval(),
            kwargs=dict(inputs),
            dynamic_shapes=free,
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    _drop_metadata(model)
    model.graph.initializer.extend(_name_weights(model, network))
    _Quantizer(model.graph).rewrite()
    model.opset_import.append(helper.make_opsetid(CONTRIB, 1))
    return bytes(model.SerializeToString())


class _Quantizer:
    """Turns each attention block and each other large product into one int8 operator.

    ONNX Runtime's own tools do not find attention in a graph from this exporter.
    """

    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph = graph
        self._makers = {name: node for node in graph.node for name in node.output}
        self._constants = {t.name: numpy_helper.to_array(t) for t in graph.initializer}
        self._quantized: set[str] = set()

    def rewrite(self) -> None:
        graph = self._graph
        replace_nodes(graph, lambda node: self._attention(node) or self._product(node))
        replaced = self._quantized - {name for node in graph.node for name in node.input}
        for tensor in [t for t in graph.initializer if t.name in replaced]:
            graph.initializer.remove(tensor)

    def _product(self, node: NodeProto) -> list[NodeProto]:
        if linear := self._linear(node.output[0]):
            states, weight, bias = linear
        elif node.op_type == "MatMul" and self._is_large(node.input[1]):
            states, weight, bias = node.input[0], node.input[1], ""
        else:
            return []
        inputs = [states, *self._quantize(weight), "", bias]
        return [helper.make_node("DynamicQuantizeMatMul", inputs, node.output, domain=CONTRIB)]

    def _attention(self, node: NodeProto) -> list[NodeProto]:
        """Return the block that ends at this node. With no padding, its mask is dropped."""
        name = node.output[0]
        if not (ending := self._chain(name, "Reshape", "Transpose", "MatMul")):
            return []
        chances, values = ending[-1].input
        scoring = self._chain(chances, "Softmax", "Add", "Mul", "MatMul")
        if not (scoring := scoring or self._chain(chances, "Softmax", "Mul", "MatMul")):
            return []
        splits = [self._chain(x, "Transpose", "Reshape") for x in (*scoring[-1].input, values)]
        if not all(splits) or not (linears := self._projections(splits)):
            return []
        scale = self._constants.get(scoring[-2].input[1])
        head_shape = self._constants.get(splits[0][1].input[1])
        if scale is None or head_shape is None:
            return []

        states, weights, biases = zip(*linears, strict=True)
        integers, steps = zip(*map(self._quantize, weights), strict=True)
        x, step, zero, weight, weight_step, bias = (f"{name}.{part}" for part in range(6))
        return [
            # These fold at load. Stored apart, the weights keep their names.
            helper.make_node("Concat", integers, [weight], axis=1),
            helper.make_node("Concat", steps, [weight_step], axis=0),
            helper.make_node("Concat", biases, [bias], axis=0),
            helper.make_node("DynamicQuantizeLinear", states[:1], [x, step, zero]),
            helper.make_node(
                "QAttention",
                [x, weight, bias, step, weight_step, "", zero],
                [name],
                domain=CONTRIB,
                num_heads=sum(len(self._constants[b]) for b in biases) // 3 // int(head_shape[-1]),
                scale=float(scale),
            ),
        ]

    def _projections(self, splits: list[list[NodeProto]]) -> list[tuple[str, str, str]]:
        """Return the linear layers that give queries, keys and values: three, or one for all."""
        names = [split[1].input[0] for split in splits]
        if (parting := self._chain(names[0], "Split")) and list(parting[0].output) == names:
            names = [parting[0].input[0]]
        linears = [found for name in names if (found := self._linear(name))]
        is_whole = len(linears) == len(names) and len({states for states, _, _ in linears}) == 1
        return linears if is_whole else []

    def _chain(self, name: str, *operators: str) -> list[NodeProto]:
        """Return the nodes that lead to this value by their first inputs, if of these kinds."""
        nodes = []
        for operator in operators:
            node = self._makers.get(name)
            if node is None or node.op_type != operator:
                return []
            nodes.append(node)
            name = node.input[0]
        return nodes

    def _linear(self, name: str) -> tuple[str, str, str] | None:
        """Return the input, weight and bias of the large linear layer that gives this value."""
        if nodes := self._chain(name, "Add", "MatMul"):
            (states, weight), bias = nodes[1].input, self._constants.get(nodes[0].input[1])
            is_large = self._is_large(weight)
            if is_large and bias is not None and bias.shape == self._constants[weight].shape[1:]:
                return states, weight, nodes[0].input[1]
        return None

    def _is_large(self, name: str) -> bool:
        weight = self._constants.get(name)
        return weight is not None and weight.ndim == 2 and weight.size >= _SMALLEST_QUANTIZED

    def _quantize(self, name: str) -> tuple[str, str]:
        """Return the names of this weight as integers, and of the step of each of its columns."""
        names = f"{name}_quantized", f"{name}_scale"
        if name not in self._quantized:
            self._quantized.add(name)
            arrays = quantized_weight(name, self._constants[name]).values()
            self._graph.initializer.extend(map(numpy_helper.from_array, arrays, names))
        return names


def restore_weights(network: nn.Module, folder: ModelFolder) -> None:
    """Load a model's weights from its checkpoint, or failing that from its int8 graph."""
    load_weights(network, checkpoint_weights(folder) or graph_weights(folder.read(GRAPH)), folder)


def checkpoint_weights(folder: ModelFolder) -> Mapping[str, Tensor]:
    """Return the best weights of the folder's checkpoint, or none if it has no checkpoint."""
    path = folder.path / CHECKPOINT
    return ((state := read_checkpoint(path))["best"] or state["network"]) if path.exists() else {}


def load_weights(
    network: nn.Module,
    weights: Mapping[str, Tensor],
    folder: ModelFolder,
    new: tuple[str, ...] = (),
) -> None:
    """Load weights that came from `folder`. Only names that begin as `new` may be missing."""
    try:
        missing, _ = network.load_state_dict(weights, strict=False)
    except RuntimeError as error:
        raise ModelError(f"the weights in {folder.path} do not fit this network") from error
    if missing := [name for name in missing if not name.startswith(new)]:
        raise ModelError(f"{folder.path} lacks the weight {missing[0]}")


def graph_weights(graph: bytes) -> dict[str, Tensor]:
    arrays = {
        t.name: numpy_helper.to_array(t) for t in onnx.load_from_string(graph).graph.initializer
    }
    weights = {}
    for name, array in arrays.items():
        if name.endswith("_quantized"):
            name = name.removesuffix("_quantized")
            array = array * arrays[f"{name}_scale"]
        if name.endswith(TRANSPOSED):
            name, array = name.removesuffix(TRANSPOSED), array.T
        weights[name] = torch.from_numpy(array.copy())
    return weights


def _name_weights(model: onnx.ModelProto, network: nn.Module) -> list[onnx.TensorProto]:
    """Give every weight a name in the graph, so that training can go on from the graph alone.

    The exporter folds transposes, which loses names. Weights that it folded in any other way are
    returned, to be stored beside the graph's own.
    """
    graph = model.graph
    by_content = {numpy_helper.to_array(t).tobytes(): t for t in graph.initializer}
    named = {tensor.name for tensor in graph.initializer}
    renamed, unnamed = {}, []
    for name, weight in network.state_dict().items():
        if name in named:
            continue
        folded = by_content.pop(weight.t().numpy().tobytes(), None) if weight.ndim == 2 else None
        if folded is None:
            unnamed.append(numpy_helper.from_array(weight.numpy(), name))
        else:
            renamed[folded.name] = folded.name = name + TRANSPOSED
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
    del graph.value_info[:]
    return unnamed


def _drop_metadata(model: onnx.ModelProto) -> None:
    """The exporter notes stack traces, which hold paths of the machine that trained."""
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.initializer, *graph.input, *graph.output]
    for part in parts:
        del part.metadata_props[:]


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            yield
    finally:
        logging.disable(logging.NOTSET)

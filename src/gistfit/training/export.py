"""From a torch network to an int8 ONNX graph, and back."""

import contextlib
import io
import logging
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from gistfit.errors import ModelError
from gistfit.models.folder import GRAPH, ModelFolder
from gistfit.training.loop import CHECKPOINT, read_checkpoint

_TRANSPOSED = "_Transposed"  # As the quantizer marks the weights that it transposes itself.
_SMALLEST_QUANTIZED = 100_000


def export_graph(
    network: nn.Module, inputs: Mapping[str, Tensor], axes: Mapping[str, list[int]]
) -> bytes:
    """Export `network`, with these `axes` of its example `inputs` left free."""
    free = {name: dict.fromkeys(axes[name], torch.export.Dim.DYNAMIC) for name in inputs}
    with tempfile.TemporaryDirectory() as folder, _quiet():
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
        unnamed = _name_weights(model, network)
        # The head's small products stay in float: they cost little, and decide close calls.
        large = {t.name for t in model.graph.initializer if np.prod(t.dims) >= _SMALLEST_QUANTIZED}
        products = [
            n.name for n in model.graph.node if n.op_type == "MatMul" and n.input[1] in large
        ]
        path = Path(folder, GRAPH)
        quantize_dynamic(
            model,
            path,
            op_types_to_quantize=["MatMul"],
            nodes_to_quantize=products,
            per_channel=True,
            reduce_range=True,  # Eight bits can overflow on processors without VNNI.
            weight_type=QuantType.QInt8,
        )
        model = onnx.load(path)
    model.graph.initializer.extend(unnamed)  # Only now: the quantizer drops what no node reads.
    return bytes(model.SerializeToString())


def restore_weights(network: nn.Module, folder: ModelFolder, new: tuple[str, ...] = ()) -> None:
    """Load a model's weights from its checkpoint, or failing that from its int8 graph.

    Only weights whose names begin with one of `new` may be missing.
    """
    if (folder.path / CHECKPOINT).exists():
        state = read_checkpoint(folder.path / CHECKPOINT)
        weights = state["best"] or state["network"]
    else:
        weights = _graph_weights(folder.read(GRAPH))
    try:
        missing, _ = network.load_state_dict(weights, strict=False)
    except RuntimeError as error:
        raise ModelError(f"the weights in {folder.path} do not fit this network") from error
    if missing := [name for name in missing if not name.startswith(new)]:
        raise ModelError(f"{folder.path} lacks the weight {missing[0]}")


def _graph_weights(graph: bytes) -> dict[str, Tensor]:
    arrays = {
        t.name: numpy_helper.to_array(t) for t in onnx.load_from_string(graph).graph.initializer
    }
    weights = {}
    for name, array in arrays.items():
        if name.endswith("_quantized"):
            name = name.removesuffix("_quantized")
            array = array * arrays[f"{name}_scale"]
        if name.endswith(_TRANSPOSED):
            name, array = name.removesuffix(_TRANSPOSED), array.T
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
            renamed[folded.name] = folded.name = name + _TRANSPOSED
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

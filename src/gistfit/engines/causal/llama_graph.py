"""The ONNX graph of a Llama model. Its weights stay in their file, and its adapter is an input.

For S new tokens after T in the cache, it takes:

    embeddings [S, width], positions [1, S], wanted [the rows to give logits for]
    mask [S * queries for each key head, T + S]
    past.N [T, key heads, head width], the keys and then the values of each layer in turn
    features, steering, LAYER.a and LAYER.b, as in `SteeredLora`

It gives `logits`, the new tokens' keys and values as `present` [N * S, key heads, head width], and
the wanted rows after each layer as `states` [rows, layers * width].
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from gistfit.engines.causal.decoder import Sizes
from gistfit.engines.causal.quantizing import BLOCK, HADAMARD, HEAD, NORMS, PRODUCTS
from gistfit.engines.causal.tokens import CONTEXT
from gistfit.engines.causal.weights import ARRAYS, Weights

_MICROSOFT = "com.microsoft"
_THEIR_OPERATORS = ("FusedMatMul", "MatMulIntegerToFloat", "QuickGelu", "RotaryEmbedding")
# Activations have seven bits. With eight, a processor without VNNI would overflow a 16-bit sum.
_LEVELS = 63


def layer_sizes(config: dict[str, Any]) -> Sizes:
    width, inner = config["hidden_size"], config["intermediate_size"]
    keys = width // config["num_attention_heads"] * config["num_key_value_heads"]
    sizes = {"q": (width, width), "k": (width, keys), "v": (width, keys), "o": (width, width)}
    sizes |= {"gate": (width, inner), "up": (width, inner), "down": (inner, width)}
    return {
        f"model.layers.{layer}.{part}": sizes[part.partition(".")[2].removesuffix("_proj")]
        for layer in range(config["num_hidden_layers"])
        for parts in PRODUCTS.values()
        for part in parts
    }


class LlamaGraph:
    def __init__(self, weights: Weights, adapted: Sequence[str], *, in_integers: bool) -> None:
        """CUDA has no kernel for the integer products, so there the weights are widened again."""
        self._weights, self._config, self._in_integers = weights, weights.config, in_integers
        self._sizes = layer_sizes(self._config)
        self._nodes: list[NodeProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._constants: dict[str, TensorProto] = {}
        self._present: list[str] = []
        self._head_width = self._config["hidden_size"] // self._config["num_attention_heads"]
        self._positions = self._input("positions", TensorProto.INT64)
        self._mask, self._angles = self._input("mask"), self._rotary_tables()
        self._signals = self._steering(adapted)

    def serialize(self) -> bytes:
        state, wanted = self._input("embeddings"), self._input("wanted", TensorProto.INT64)
        states = []
        for layer in range(self._config["num_hidden_layers"]):
            state = self._layer(f"model.layers.{layer}.", state)
            states.append(self._op("Gather", state, wanted))
        outputs = {
            "logits": self._product(HEAD, self._norm("model.norm", states[-1])),
            "states": self._op("Concat", *states, axis=1),
            "present": self._op("Concat", *self._present, axis=0),
        }
        self._nodes += [helper.make_node("Identity", [x], [name]) for name, x in outputs.items()]
        results = [helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in outputs]
        constants = list(self._constants.values())
        graph = helper.make_graph(self._nodes, "llama", self._inputs, results, constants)
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_MICROSOFT, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        return bytes(model.SerializeToString())

    def _layer(self, prefix: str, state: str) -> str:
        before_attention, before_expansion = (prefix + norm for norm in NORMS)
        projected = self._linear(prefix, "attention", self._norm(before_attention, state))
        [attended] = self._linear(prefix, "attended", self._attention(*projected))
        state = self._op("Add", state, attended)
        gate, up = self._linear(prefix, "expansion", self._norm(before_expansion, state))
        gated = self._op("Mul", self._op("QuickGelu", gate, alpha=1.0), up)  # At 1 it is SiLU.
        return self._op("Add", state, *self._linear(prefix, "contraction", gated))

    def _attention(self, queries: str, keys: str, values: str) -> str:
        """The cache and the new tokens are scored apart, so that the cache is never copied."""
        heads, width = self._config["num_key_value_heads"], self._head_width
        group_width = self._config["hidden_size"] // heads
        past = [self._input(f"past.{len(self._present) + number}") for number in range(2)]
        keys = self._rotated(keys, heads * width)
        new = [self._reshape(each, -1, heads, width) for each in (keys, values)]
        self._present += new
        # The queries that share a key head become rows of one product.
        queries = self._reshape(self._rotated(queries, heads * group_width), -1, heads, group_width)
        queries = self._reshape(self._op("Transpose", queries, perm=(1, 0, 2)), heads, -1, width)
        scores = (
            self._op("FusedMatMul", queries, each, transBatchB=1, transB=1, alpha=width**-0.5)
            for each in (past[0], new[0])
        )
        masked = self._op("Add", self._op("Concat", *scores, axis=2), self._mask)
        if len(self._present) == 2:
            lengths = (self._op("Shape", each, end=1) for each in (past[0], new[0]))
            self._lengths = self._op("Concat", *lengths, axis=0)
        shares = self._ops("Split", 2, self._op("Softmax", masked), self._lengths, axis=2)
        parts = (
            self._op("FusedMatMul", share, each, transBatchB=1)
            for share, each in zip(shares, (past[1], new[1]), strict=True)
        )
        mixed = self._reshape(self._op("Add", *parts), heads, -1, group_width)
        return self._reshape(self._op("Transpose", mixed, perm=(1, 0, 2)), -1, heads * group_width)

    def _rotated(self, rows: str, width: int) -> str:
        rows = self._reshape(rows, 1, -1, width)
        return self._op("RotaryEmbedding", rows, self._positions, *self._angles)

    def _rotary_tables(self) -> tuple[str, str]:
        exponents = np.arange(0, self._head_width, 2) / self._head_width
        angles = np.outer(np.arange(CONTEXT), self._config["rope_theta"] ** -exponents)
        cosines, sines = (wave(angles).astype(np.float32) for wave in (np.cos, np.sin))
        return self._constant("cosines", cosines), self._constant("sines", sines)

    def _linear(self, prefix: str, product: str, rows: str) -> list[str]:
        """The output of each layer in a product, with the adapter's update."""
        layers = [prefix + part for part in PRODUCTS[product]]
        outputs = [self._product(prefix + product, rows)]
        if len(layers) > 1:
            widths = self._integers(*(self._sizes[layer][1] for layer in layers))
            outputs = self._ops("Split", len(layers), *outputs, widths, axis=1)
        return [self._adapted(name, rows, out) for name, out in zip(layers, outputs, strict=True)]

    def _adapted(self, layer: str, rows: str, output: str) -> str:
        if layer not in self._signals:
            return output
        gain, shift = self._signals[layer]
        hidden = self._op("MatMul", rows, self._input(f"{layer}.a"))
        hidden = self._op("Add", self._op("Mul", hidden, gain), shift)
        return self._op("Gemm", hidden, self._input(f"{layer}.b"), output)

    def _steering(self, adapted: Sequence[str]) -> dict[str, list[str]]:
        signals = self._op("MatMul", self._input("features"), self._input("steering"))
        count = 2 * len(adapted)
        parts = self._ops("Split", count, signals, axis=1, num_outputs=count)
        return {layer: parts[2 * number : 2 * number + 2] for number, layer in enumerate(adapted)}

    def _product(self, name: str, rows: str) -> str:
        """Each row has its own scale, so its neighbours do not change how it is rounded."""
        values, scales = self._stored(f"{name}.values"), self._stored(f"{name}.scales")
        blocks = self._reshape(rows, -1, BLOCK)
        mixed = self._op("MatMul", blocks, self._constant("hadamard", HADAMARD))
        mixed = self._reshape(mixed, -1, self._constants[values].dims[0])
        if not self._in_integers:
            widened = self._op("Mul", self._op("Cast", values, to=TensorProto.FLOAT), scales)
            return self._op("MatMul", mixed, widened)
        peaks = self._op("ReduceMax", self._op("Abs", mixed), self._integers(1))
        step = self._constant("step", np.float32(1 / _LEVELS))
        zero = self._constant("zero", np.uint8(_LEVELS))
        levels = self._op("QuantizeLinear", self._op("Div", mixed, peaks), step, zero)
        steps = self._op("Mul", peaks, step)
        return self._op("MatMulIntegerToFloat", levels, values, steps, scales, zero)

    def _norm(self, name: str, rows: str) -> str:
        epsilon = self._config["rms_norm_eps"]
        return self._op("SimplifiedLayerNormalization", rows, self._stored(name), epsilon=epsilon)

    def _reshape(self, value: str, *shape: int) -> str:
        return self._op("Reshape", value, self._integers(*shape))

    def _op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self._ops(kind, 1, *inputs, **attributes)[0]

    def _ops(self, kind: str, count: int, *inputs: str, **attributes: Any) -> list[str]:
        outputs = [f"{kind}.{len(self._nodes)}.{number}" for number in range(count)]
        domain = _MICROSOFT if kind in _THEIR_OPERATORS else ""
        self._nodes.append(helper.make_node(kind, inputs, outputs, domain=domain, **attributes))
        return outputs

    def _input(self, name: str, kind: int = TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def _integers(self, *values: int) -> str:
        return self._constant(str(values), np.array(values, np.int64))

    def _constant(self, name: str, value: Any) -> str:
        if name not in self._constants:
            self._constants[name] = numpy_helper.from_array(np.asarray(value), name)
        return name

    def _stored(self, name: str) -> str:
        kind, shape, offset = self._weights.places[name]
        data_type = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        tensor = TensorProto(
            name=name, data_type=data_type, dims=shape, data_location=TensorProto.EXTERNAL
        )
        length = math.prod(shape) * np.dtype(kind).itemsize
        for key, value in {"location": ARRAYS, "offset": offset, "length": length}.items():
            tensor.external_data.add(key=key, value=str(value))
        self._constants[name] = tensor
        return name

"""ModernBERT with an adapter merged in: its quantised weights, and its ONNX graph.

One run reads a text and all its chains. The text attends to itself alone, and each chain to the
text and itself. For T rows of text and then C rows of K chains, each of at most L pieces, it takes:

    embeddings [T + C, width], positions [1, T + C], text_length [1]
    slots [K, L], the rows of each chain, padded with any row
    filled [C], where the rows of chains lie among the K * L slots
    text_mask.REACH [T, T] and chain_mask.REACH [K * L, S + L], for each of `REACHES`, where S is
        T in a global layer, and in a local one the last rows of text, as many as its window
    past.N [heads, 0, head width], the keys and then the values of each layer in turn

It gives the chains' last `states` [C, width], and those S keys and values as `present.N`. A
later run on that text may take those as its `past.N`, with no rows of text and an empty text mask.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from gistfit.files.checksums import checksum
from gistfit.runtime.folder import ModelFolder
from gistfit.runtime.hub.graph import GraphBuilder
from gistfit.runtime.hub.quantizing import quantized
from gistfit.runtime.hub.weights import HubModel, Named, Read, Weights
from gistfit.runtime.reranking.adapter import ADAPTER, PROJECTIONS, read_adapter

REACHES = ("global", "local")
_LAYER_TYPES = ("full_attention", "sliding_attention")  # The same, as transformers 5 saves them.
EMBEDDINGS = "embeddings"
_EPSILON = 1e-5  # Of every norm.
_END = np.iinfo(np.int64).max  # Of any axis.

Past = dict[str, NDArray[np.float32]]  # Each `past.N`.


def modernbert_weights(folder: ModelFolder) -> Weights:
    """Return the weights for a `best` folder. A new calibration leaves them as they are."""
    base = HubModel(folder.settings["base"], folder.settings["revision"])
    fingerprint = checksum(folder.read(ADAPTER))
    return Weights.open(base, partial(_converted, folder), fingerprint)


def reach_of(config: dict[str, Any], layer: int) -> str:
    """Return which of `REACHES` a layer has."""
    if "layer_types" in config:
        return REACHES[_LAYER_TYPES.index(config["layer_types"][layer])]
    return "local" if layer % config["global_attn_every_n_layers"] else "global"


def window_of(config: dict[str, Any]) -> int:
    """Return how many positions a local layer sees either way."""
    return int(config["local_attention"]) // 2


def rope_theta(config: dict[str, Any], reach: str) -> float:
    if "rope_parameters" in config:
        return float(config["rope_parameters"][_LAYER_TYPES[REACHES.index(reach)]]["rope_theta"])
    return float(config[f"{reach}_rope_theta"])


def empty_past(config: dict[str, Any]) -> Past:
    """Return the past of a text that has not been read."""
    heads = config["num_attention_heads"]
    empty = np.zeros((heads, 0, config["hidden_size"] // heads), np.float32)
    return {f"past.{number}": empty for number in range(2 * config["num_hidden_layers"])}


def _converted(folder: ModelFolder, read: Read, layers: int) -> Named:
    factors = read_adapter(folder, ("down.", "up."))
    for layer in range(layers):
        prefix = f"model.layers.{layer}."
        for norm in ("attn_norm", "mlp_norm") if layer else ("mlp_norm",):
            yield prefix + norm, read(prefix + norm)
        for number, projection in enumerate(PROJECTIONS, layer * len(PROJECTIONS)):
            update = factors[f"up.{number}"] @ factors[f"down.{number}"]
            yield from quantized(prefix + projection, read(prefix + projection) + update)
    yield "model.final_norm", read("model.final_norm")
    yield EMBEDDINGS, _normalized_embeddings(read)


def _normalized_embeddings(read: Read) -> NDArray[np.float16]:
    table = read("model.embeddings.tok_embeddings")
    table -= table.mean(1, keepdims=True)
    table /= np.sqrt(table.var(1, keepdims=True) + _EPSILON)
    table *= read("model.embeddings.norm")
    return table.astype(np.float16)


class ModernBertGraph(GraphBuilder):
    def __init__(self, weights: Weights, *, in_integers: bool) -> None:
        super().__init__(weights, in_integers=in_integers)
        self._width, self._heads = self._config["hidden_size"], self._config["num_attention_heads"]
        self._text_length = self._input("text_length", TensorProto.INT64)
        self._slots = self._input("slots", TensorProto.INT64)
        self._filled = self._input("filled", TensorProto.INT64)
        self._present: dict[str, str] = {}
        self._text_masks = {reach: self._input(f"text_mask.{reach}") for reach in REACHES}
        self._chain_masks = {reach: self._input(f"chain_mask.{reach}") for reach in REACHES}
        positions = self._config["max_position_embeddings"]
        self._angles = {
            reach: self._rotary_tables(rope_theta(self._config, reach), positions)
            for reach in REACHES
        }
        self._longest = self._op("Shape", self._slots, start=1)
        grid = self._op("Shape", self._slots)
        self._by_chain = self._op(
            "Concat", self._integers(self._heads), grid, self._integers(-1), axis=0
        )
        self._by_slot = self._op("Concat", self._integers(self._heads, -1), self._longest, axis=0)

    def serialize(self) -> bytes:
        state, layers = self._input("embeddings"), self._config["num_hidden_layers"]
        for layer in range(layers):
            state = self._layer(layer, state, is_last=layer == layers - 1)
        outputs = {"states": self._norm("model.final_norm", state), **self._present}
        return self._serialized("modernbert", outputs)

    def _layer(self, layer: int, state: str, *, is_last: bool) -> str:
        prefix = f"model.layers.{layer}."
        qkv, attention_out, expansion, contraction = (prefix + each for each in PROJECTIONS)
        reach = reach_of(self._config, layer)
        # The first layer reads embeddings, which have had their norm.
        rows = self._norm(prefix + "attn_norm", state) if layer else state
        heads = self._split_heads(self._product(qkv, rows), reach)
        start = self._integers(0)
        text = [self._op("Slice", x, start, self._text_length, self._integers(1)) for x in heads]
        chains = [self._op("Gather", each, self._slots, axis=1) for each in heads]
        mixed = self._chain_attention([self._in_reach(x, reach) for x in text[1:]], chains, reach)
        if is_last:  # Nothing reads the text's last states.
            state = self._op("Slice", state, self._text_length, self._integers(_END))
        else:
            mixed = self._op("Concat", self._text_attention(text, reach), mixed, axis=1)
        mixed = self._reshape(self._op("Transpose", mixed, perm=(1, 0, 2)), -1, self._width)
        state = self._op("Add", state, self._product(attention_out, mixed))
        expanded = self._product(expansion, self._norm(prefix + "mlp_norm", state))
        value, gate = self._ops("Split", 2, expanded, axis=1, num_outputs=2)
        gated = self._op("Mul", self._op("Gelu", value), gate)
        return self._op("Add", state, self._product(contraction, gated))

    def _split_heads(self, projected: str, reach: str) -> list[str]:
        """Return the queries, keys and values, each [heads, rows, head width]."""
        *turning, values = self._ops("Split", 3, projected, axis=1, num_outputs=3)
        turned = (self._rotated(each, self._width, self._angles[reach]) for each in turning)
        shaped = (self._reshape(x, -1, self._heads, self._head_width) for x in (*turned, values))
        return [self._op("Transpose", each, perm=(1, 0, 2)) for each in shaped]

    def _in_reach(self, new: str, reach: str) -> str:
        """Return the text's keys or values that chains can see: `new`, or else the past's."""
        if reach == "local":
            start, axis = self._integers(-window_of(self._config)), self._integers(1)
            new = self._op("Slice", new, start, self._integers(_END), axis)
        number = len(self._present)
        either = self._op("Concat", self._input(f"past.{number}"), new, axis=1)
        self._present[f"present.{number}"] = either
        return either

    def _text_attention(self, text: list[str], reach: str) -> str:
        queries, keys, values = text
        scores = self._op("Add", self._scores(queries, keys), self._text_masks[reach])
        return self._op("MatMul", self._op("Softmax", scores), values)

    def _chain_attention(self, text: list[str], chains: list[str], reach: str) -> str:
        """Return the chains' attended values. Each sees the text and itself, and no other chain."""
        (text_keys, text_values), (queries, keys, values) = text, chains
        on_text = self._scores(self._reshape(queries, self._heads, -1, self._head_width), text_keys)
        on_own = self._op("Reshape", self._scores(queries, keys), self._by_slot)
        scores = self._op("Concat", on_text, on_own, axis=2)
        shares = self._op("Softmax", self._op("Add", scores, self._chain_masks[reach]))
        seen = self._op("Shape", text_keys, start=1, end=2)
        key_counts = self._op("Concat", seen, self._longest, axis=0)
        of_text, of_own = self._ops("Split", 2, shares, key_counts, axis=2)
        from_own = self._op("MatMul", self._op("Reshape", of_own, self._by_chain), values)
        from_own = self._reshape(from_own, self._heads, -1, self._head_width)
        mixed = self._op("Add", self._op("MatMul", of_text, text_values), from_own)
        return self._op("Gather", mixed, self._filled, axis=1)

    def _scores(self, queries: str, keys: str) -> str:
        return self._op("FusedMatMul", queries, keys, transB=1, alpha=self._head_width**-0.5)

    def _norm(self, name: str, rows: str) -> str:
        return self._op("LayerNormalization", rows, self._stored(name), epsilon=_EPSILON)

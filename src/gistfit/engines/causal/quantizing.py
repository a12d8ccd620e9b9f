"""Int8 matrices for a Llama model, with one scale for each output.

A few of such a model's activations are far larger than the rest, and would leave them no precision.
So the graph first mixes each block of inputs with a Hadamard matrix, which spreads the large ones.
That matrix is orthogonal, and the weights are mixed alike, so the product stays the same.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gistfit.engines.causal.decoder import Floats

BLOCK = 32
HADAMARD = (reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 5) / BLOCK**0.5).astype(np.float32)
# Layers that read the same input share one product.
PRODUCTS = {
    "attention": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "attended": ("self_attn.o_proj",),
    "expansion": ("mlp.gate_proj", "mlp.up_proj"),
    "contraction": ("mlp.down_proj",),
}
NORMS = ("input_layernorm", "post_attention_layernorm")
EMBEDDINGS, HEAD = "model.embed_tokens", "head"

Named = Iterator[tuple[str, NDArray[Any]]]


def converted(read: Callable[[str], NDArray[Any]], layers: int) -> Named:
    """Each array that the graph needs, from a model whose head is tied to its embeddings."""
    for layer in range(layers):
        prefix = f"model.layers.{layer}."
        for norm in NORMS:
            yield prefix + norm, read(prefix + norm).astype(np.float32)
        for product, parts in PRODUCTS.items():
            yield from _quantized(prefix + product, np.vstack([read(prefix + p) for p in parts]))
    yield "model.norm", read("model.norm").astype(np.float32)
    yield EMBEDDINGS, read(EMBEDDINGS).astype(np.float16)
    yield from _quantized(HEAD, read(EMBEDDINGS))


def _quantized(name: str, weights: NDArray[Any]) -> Named:
    """From [outputs, inputs] to [inputs, outputs]."""
    mixed: Floats = (weights.astype(np.float32).reshape(-1, BLOCK) @ HADAMARD).reshape(
        weights.shape
    )
    scales = np.maximum(mixed.max(1), -mixed.min(1)) / 127
    mixed /= scales[:, None]
    yield f"{name}.values", np.rint(mixed, out=mixed).astype(np.int8).T
    yield f"{name}.scales", scales

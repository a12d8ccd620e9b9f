"""A frozen ModernBERT whose layers run with LoRA, on a text and then on chains that read it.

Shapes name these axes: T texts, P pieces, W the model's width.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import linear, scaled_dot_product_attention
from transformers import AutoModel
from transformers.utils import logging

from gistfit.errors import ModelError
from gistfit.runtime.causal.torch_decoder import has_bfloat16
from gistfit.runtime.hub.weights import TOKENIZER, HubModel, fetch_files
from gistfit.runtime.reranking.adapter import BASE, PROJECTIONS, REVISION
from gistfit.runtime.reranking.modernbert import REACHES, reach_of, rope_theta, window_of
from gistfit.training.chains.reranker import MASKED

TEXT, NO_OWNER = 0, -1  # The owners of pieces. Chains are numbered from 1.

Factors = Sequence[tuple[Tensor, Tensor]]  # LoRA's down and up, for each projection in turn.


class Pass(NamedTuple):
    states: Tensor  # [T, P, W]
    places: Tensor  # [T, P]
    owners: Tensor  # [T, P]
    attended: list[tuple[Tensor, Tensor]]  # Each layer's keys and values, for a text alone.


class ModernBert:
    """It is no torch module, so that a checkpoint leaves it out."""

    def __init__(self, base: str, device: torch.device) -> None:
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        files = fetch_files(HubModel(base, REVISION if base == BASE else "main"))
        self.tokenizer_file = files[TOKENIZER]
        folder = self.tokenizer_file.parent
        self.revision = folder.name  # The hub's cache names a folder by its commit.
        try:
            self._config = json.loads(files["config.json"].read_bytes())
            if self._config.get("model_type") != "modernbert":
                raise ValueError(f"its type is {self._config.get('model_type')}")
            self._model: Any = AutoModel.from_pretrained(folder, dtype=torch.float32)
        except (OSError, TypeError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise ModelError(f"cannot load {base} as a ModernBERT: {cause}") from error
        self._model.requires_grad_(False).eval().to(device)
        self.width: int = self._config["hidden_size"]
        self._heads: int = self._config["num_attention_heads"]
        self.projections = [
            layer.get_submodule(name) for layer in self._model.layers for name in PROJECTIONS
        ]
        if device.type == "cuda":
            torch.backends.cuda.enable_cudnn_sdp(False)  # It would plan anew for every shape.
            for projection in self.projections if has_bfloat16(device) else ():
                projection.bfloat16()

    @torch.no_grad()
    def merge(self, factors: Factors) -> None:
        """Add the factors' products to the weights, for passes that are given no factors."""
        for projection, (down, up) in zip(self.projections, factors, strict=True):
            projection.weight.copy_(projection.weight.float() + up @ down)

    def embed(self, ids: Tensor) -> Tensor:
        vectors: Tensor = self._model.embeddings(ids)
        return vectors

    def run(
        self,
        states: Tensor,
        places: Tensor,
        owners: Tensor,
        factors: Factors,
        text: Pass | None = None,
    ) -> Pass:
        """Return one pass over all the chains. A piece attends to the text and to its own chain."""

        def project(number: int, inputs: Tensor) -> Tensor:
            projection = self.projections[number]
            inputs = inputs.to(projection.weight.dtype)
            outputs: Tensor = projection(inputs)
            if not factors:
                return outputs
            down, up = (each.to(inputs.dtype) for each in factors[number])
            return outputs + linear(linear(inputs, down), up)

        masks = {reach: self._mask(reach, places, owners, text) for reach in REACHES}
        turns = {reach: self._turns(reach, places) for reach in REACHES}
        attended = []
        for number, layer in enumerate(self._model.layers):
            reach = reach_of(self._config, number)
            into, out_of, widen, narrow = (number * len(PROJECTIONS) + n for n in range(4))
            projected = torch.unflatten(
                project(into, layer.attn_norm(states)), -1, (3, self._heads, -1)
            )
            queries, keys, values = projected.permute(2, 0, 3, 1, 4).unbind()
            queries, keys = _turned(queries, *turns[reach]), _turned(keys, *turns[reach])
            if text:
                text_keys, text_values = text.attended[number]
                keys, values = torch.cat([text_keys, keys], 2), torch.cat([text_values, values], 2)
            else:
                attended.append((keys, values))
            mixed = scaled_dot_product_attention(queries, keys, values, masks[reach])
            states = states + project(out_of, mixed.transpose(1, 2).flatten(2))
            inner, gate = project(widen, layer.mlp_norm(states)).chunk(2, -1)
            states = states + project(narrow, layer.mlp.act(inner) * gate)
        return Pass(self._model.final_norm(states), places, owners, attended)

    def _mask(self, reach: str, places: Tensor, owners: Tensor, text: Pass | None) -> Tensor:
        """Return [T, 1, P, pieces that can be seen], to add to the attention's scores."""
        all_places = torch.cat([text.places, places], 1) if text else places
        all_owners = torch.cat([text.owners, owners], 1) if text else owners
        is_seen = (all_owners[:, None] == TEXT) | (all_owners[:, None] == owners[:, :, None])
        if reach == "local":
            window = window_of(self._config)
            is_seen &= (places[:, :, None] - all_places[:, None]).abs() <= window
        return (MASKED * ~is_seen[:, None]).to(self.projections[0].weight.dtype)

    def _turns(self, reach: str, places: Tensor) -> tuple[Tensor, Tensor]:
        """Return the cosines and sines [T, 1, P, a head's width] of the rotary embedding."""
        size = self.width // self._heads
        theta = rope_theta(self._config, reach)
        speeds = theta ** -(torch.arange(0, size, 2, device=places.device) / size)
        angles = (places[:, None, :, None] * speeds).repeat(1, 1, 1, 2)
        return angles.cos(), angles.sin()


def _turned(vectors: Tensor, cosines: Tensor, sines: Tensor) -> Tensor:
    first, second = vectors.chunk(2, -1)
    return (vectors * cosines + torch.cat([-second, first], -1) * sines).to(vectors.dtype)

"""The countdown adapter: LoRA whose hidden units are scaled and shifted by the room that is left.

It acts on generated tokens only. So the prompt is a plain pass of the base, with no gradient, and
its cache serves every candidate.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import safetensors.torch
import torch
from torch import Tensor, nn
from transformers import DynamicCache

from gistfit.engines.causal.base_model import BaseModel
from gistfit.errors import ModelError
from gistfit.options import Style

ADAPTER = "countdown.safetensors"
REQUEST = "Shorten this text:\n{text}"
KNOTS = (0, 4, 8, 14, 22, 33, 48, 70, 100, 145, 210, 310, 450)
LONGEST = KNOTS[-1]
_ADAPTED = ("q_proj", "v_proj", "o_proj", "up_proj", "down_proj")


class Position(NamedTuple):
    """One token that goes in, among the branches of a prompt."""

    token: int
    ancestors: Sequence[int]  # The places of its branch's earlier tokens, counted from the prompt.
    remaining: float
    style: Style


class Countdown(nn.Module):
    def __init__(self, base: BaseModel, rank: int = 16) -> None:
        super().__init__()
        sizes = {name: size for name, size in base.layer_sizes().items() if name.endswith(_ADAPTED)}
        if not sizes:
            raise ModelError(f"rewrite needs a Llama-like base, and {base.name} has no q_proj")
        self.layers = {name: number for number, name in enumerate(sizes)}
        self.lora_a = nn.ParameterList(
            torch.empty(inputs, rank).uniform_(-1, 1) / inputs**0.5 for inputs, _ in sizes.values()
        )
        self.lora_b = nn.ParameterList(torch.zeros(rank, outputs) for _, outputs in sizes.values())
        # For each feature, a gain and a shift for each hidden unit of each layer.
        self.steering = nn.Parameter(torch.zeros(len(KNOTS) + 1, 2 * len(sizes), rank))

    @classmethod
    def load(cls, base: BaseModel, content: bytes) -> Self:
        tensors = safetensors.torch.load(content)
        adapter = cls(base, rank=tensors["steering"].shape[-1])
        try:
            adapter.load_state_dict(tensors)
        except RuntimeError as error:
            raise ModelError(f"the adapter was made for another base than {base.name}") from error
        return adapter

    def serialize(self) -> bytes:
        return safetensors.torch.save({n: x.cpu().half() for n, x in self.state_dict().items()})


class Branches:
    """Continuations of one prompt, packed in one row. A mask hides each from the others."""

    def __init__(self, base: BaseModel, adapter: Countdown, text: str) -> None:
        self._base, self._adapter = base, adapter
        self._factors = list(zip(adapter.lora_a, adapter.lora_b, strict=True))
        # The prompt's last token yields a summary's first, so it opens each branch.
        *prompt, self.first_token = base.prompt(REQUEST.format(text=text))
        self._cache, self._start = DynamicCache(), len(prompt)
        with torch.no_grad():
            tokens = base.tensor([prompt])
            base.network.base_model(input_ids=tokens, cache=self._cache, use_cache=True)

    def __len__(self) -> int:
        """How many tokens all the branches hold."""
        return int(self._cache.get_seq_length()) - self._start

    def clear(self) -> None:
        self._cache.crop(-len(self))

    def extend(self, positions: Sequence[Position]) -> Tensor:
        """Add these tokens, and return the logits [positions, vocabulary] that follow them."""
        base, held = self._base, len(self)
        mask = torch.zeros(len(positions), self._start + held + len(positions), dtype=base.dtype)
        mask[:, self._start :] = torch.finfo(base.dtype).min
        for row, position in enumerate(positions):
            mask[row, self._start :][[*position.ancestors, held + row]] = 0
        steering = self._adapter.steering
        signals = torch.tensordot(_features(positions).to(steering), steering, dims=1).unbind(1)

        def update(layer: str, inputs: Tensor) -> Tensor:
            number = self._adapter.layers[layer]
            a, b = self._factors[number]
            gain, shift = signals[2 * number : 2 * number + 2]
            hidden = inputs @ a
            added: Tensor = torch.addcmul(hidden + shift, hidden, gain) @ b
            return added

        with base.adapted(self._adapter.layers, update):
            logits: Tensor = base.network(
                input_ids=base.tensor([[each.token for each in positions]]),
                position_ids=base.tensor([[self._start + len(p.ancestors) for p in positions]]),
                attention_mask=mask.to(base.device)[None, None],
                cache=self._cache,
                use_cache=True,
            ).logits
        return logits[0].float()


def _features(positions: Sequence[Position]) -> Tensor:
    """The room left as hat functions, of which the two around it sum to 1, and then the style."""
    knots = torch.tensor(KNOTS, dtype=torch.float32)
    remaining = torch.tensor([float(each.remaining) for each in positions]).clamp(0, LONGEST)
    above = torch.bucketize(remaining, knots).clamp(min=1)
    share = (remaining - knots[above - 1]) / (knots[above] - knots[above - 1])
    features, rows = torch.zeros(len(positions), len(KNOTS) + 1), torch.arange(len(positions))
    features[rows, above - 1], features[rows, above] = 1 - share, share
    features[:, -1] = torch.tensor([each.style == "headline" for each in positions])
    return features

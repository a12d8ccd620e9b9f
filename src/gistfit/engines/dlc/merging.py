"""The ways to merge Short and Long. The weight is Short's share: 1 is Short, and 0 is Long."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from gistfit.engines.causal.base_model import BaseModel
from gistfit.engines.dlc.adapters import Layers, Lora
from gistfit.engines.dlc.calibration import Merge
from gistfit.errors import ModelError


class Blend:
    """Adapters side by side, each with a share in each row of a batch.

    Concatenation needs no merged adapter: it is Short and Long with shares `w` and `1 - w`. Any
    other merge is one merged adapter for each distinct weight, with a share of 1 in its own rows.
    """

    def __init__(self, base: BaseModel, adapters: Sequence[Layers], shares: Tensor) -> None:
        self._shares = shares.to(base.device, base.dtype)  # [rows, adapters]
        self.layers: dict[str, tuple[Tensor, Tensor, Tensor]] = {}
        for name in {name for adapter in adapters for name in adapter}:
            present = {n: adapter[name] for n, adapter in enumerate(adapters) if name in adapter}
            a = torch.cat([lora.scaling * lora.a for lora in present.values()])
            b = torch.cat([lora.b for lora in present.values()], dim=1)
            owners = base.tensor([n for n, lora in present.items() for _ in lora.a])
            self.layers[name] = (a.T.to(self._shares), b.T.to(self._shares), owners)

    def __call__(self, layer: str, inputs: Tensor) -> Tensor:
        a, b, owners = self.layers[layer]
        return ((inputs @ a) * self._shares[:, None, owners]) @ b

    def keep_rows(self, rows: Tensor) -> None:
        self._shares = self._shares[rows]


@dataclass(frozen=True)
class Merger:
    short: Layers
    long: Layers
    method: Merge = "concatenation"
    density: float = 1.0  # The share of entries that TIES and DARE keep.

    def blend(self, base: BaseModel, weights: Sequence[float]) -> Blend:
        """For a batch with one weight a row."""
        column = torch.tensor(weights, dtype=torch.float32)[:, None]
        if self.method == "concatenation":
            return Blend(base, [self.short, self.long], torch.cat([column, 1 - column], dim=1))
        if self.method == "short-alone":
            return Blend(base, [self.short], column)
        distinct = sorted(set(weights))
        shares = torch.tensor([[weight == each for each in distinct] for weight in weights])
        return Blend(base, [self.merged(weight) for weight in distinct], shares)

    def merged(self, weight: float) -> Layers:
        """By linear, TIES or DARE, which merge the two factors separately."""
        shapes = [{name: x.a.shape for name, x in each.items()} for each in (self.short, self.long)]
        if shapes[0] != shapes[1]:
            raise ModelError(f"the {self.method} merge needs adapters of one rank and one layout")
        # Seeded alike at every weight, so that a calibration holds for the adapter that is used.
        chance = torch.Generator().manual_seed(0)
        layers = {}
        for name in sorted(self.short):
            short, long = self.short[name], self.long[name]
            scaled = torch.tensor([weight * short.scaling, (1 - weight) * long.scaling])
            roots = scaled.abs().sqrt()[:, None, None]
            signed = roots * scaled.sign()[:, None, None]
            layers[name] = Lora(
                self._combine(torch.stack([short.a, long.a]), signed, chance),
                self._combine(torch.stack([short.b, long.b]), roots, chance),
            )
        return layers

    def _combine(self, factors: Tensor, coefficients: Tensor, chance: torch.Generator) -> Tensor:
        if self.method == "dare":
            kept = torch.rand(factors.shape, generator=chance) < self.density
            factors = factors * kept / self.density
        if self.method != "ties":
            return (coefficients * factors).sum(0)
        flat = factors.flatten(1)
        largest = flat.abs().topk(math.floor(self.density * flat.shape[1])).indices
        trimmed = torch.zeros_like(flat).scatter(1, largest, flat.gather(1, largest))
        factors = trimmed.view_as(factors)
        agrees = factors.sign() == torch.where(factors.sum(0) >= 0, 1, -1)  # Before weighting.
        return (agrees * coefficients * factors).sum(0) / agrees.sum(0).clamp(min=1)

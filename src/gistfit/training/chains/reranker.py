"""The small reranker, in the three parts that run at different rates.

`WordVectors` runs once for a text, `ChainReader` once for a chain, and `VerdictHead` once for each
limit. Shapes name these axes: T texts, N nodes, K chains and S steps of a chain.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, gelu, pad

from gistfit.engines.compress.passage import JOINTS, LINK_KINDS, MAX_WORDS, STYLES
from gistfit.engines.compress.verdicts import ASK_FEATURES, STARTING_VERDICT

_SIZE, _HEADS, _LAYERS, _HIDDEN = 192, 4, 3, 96
_FAULTS = 2  # Of grammar and of truth.
_ASK_GAIN = 3
MASKED = -1e4  # A score that a softmax ignores, and that stays finite in half precision.


def as_verdicts(faults: Tensor, overall: Tensor) -> Tensor:
    """Return verdicts [..., 4], from the pooled `faults` [..., 2] and the whole line's outputs."""
    return overall.new_tensor(STARTING_VERDICT, dtype=torch.float32) - pad(faults, (0, 2)) + overall


class WordVectors(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.kept = nn.Linear(3 * width, _SIZE)
        self.after = nn.Linear(2 * width, _SIZE)
        self.gap = nn.Linear(width, _SIZE)

    def forward(self, words: Tensor) -> Tensor:
        """Return [T, N, 4 * size]: what a link gets from each node that it reaches or leaves.

        For each of the two ends there is a vector of the word, and a running sum over the words,
        whose difference is what the link drops.
        """
        each = gelu(self.gap(words[:, :, 1]).float())
        running = each.cumsum(1)
        reached = self.kept(words.flatten(2)).float()
        left = self.after(words[:, :, 1:].flatten(2)).float()
        return torch.cat([reached, running - each, left, running], 2)


class ChainReader(nn.Module):
    """A small transformer over a chain's kept words and its end."""

    def __init__(self) -> None:
        super().__init__()
        self.joints = nn.Embedding(len(JOINTS), _SIZE)
        self.kinds = nn.Embedding(LINK_KINDS, _SIZE)
        self.places = nn.Embedding(MAX_WORDS + 2, _SIZE)
        self.styles = nn.Embedding(len(STYLES), _SIZE)
        self.layers = nn.ModuleList(_Layer() for _ in range(_LAYERS))
        self.norm = nn.LayerNorm(_SIZE)
        self.faults = nn.Linear(_SIZE, _FAULTS)
        with torch.no_grad():
            for table in (self.joints, self.kinds, self.styles):
                table.weight.mul_(0.3)
            self.places.weight.mul_(0.1)
            for weight in self.layers.parameters():
                if weight.ndim == 2:
                    nn.init.normal_(weight, std=0.03)

    def forward(
        self, vectors: Tensor, steps: Tensor, styles: Tensor, is_real: Tensor | None = None
    ) -> Tensor:
        """Return a summary [T, K, 2 + size] of each chain: its faults, and its mean state.

        `vectors` come from `WordVectors`, and `steps` [T, K, S, 4] are as `chain_steps` gives them.
        `styles` is [T, K]. `is_real` [T, K, S] marks the steps that are no padding, at least one.
        """
        before, node, joint, kind = (steps.select(-1, part).flatten(0, 1) for part in range(4))
        reached, gap_end = _of_nodes(vectors, node).chunk(4, -1)[:2]
        left, gap_start = _of_nodes(vectors, before).chunk(4, -1)[2:]
        gap = (gap_end - gap_start) / (node - before).clamp(min=1).float().sqrt()[..., None]
        states = reached + left + gap + self.joints(joint) + self.kinds(kind)
        states = states + self.places.weight[: steps.shape[2]] + self.styles(styles.reshape(-1, 1))
        padding = None if is_real is None else ~is_real.flatten(0, 1)
        for layer in self.layers:
            states = layer(states, padding)
        states = self.norm(states).float()
        faults = self.faults(states).float()
        if padding is None:
            mean = states.mean(1)
        else:
            faults = faults.masked_fill(padding[..., None], MASKED)
            mean = states.masked_fill(padding[..., None], 0).sum(1) / (~padding).sum(1)[:, None]
        # One fault anywhere fails a line, so faults are pooled by a soft maximum.
        return torch.unflatten(torch.cat([faults.logsumexp(1), mean], -1), 0, steps.shape[:2])


class VerdictHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hidden, self.out = nn.Linear(_SIZE + ASK_FEATURES, _HIDDEN), nn.Linear(_HIDDEN, 4)

    def forward(self, summaries: Tensor, asks: Tensor) -> Tensor:
        """Return verdicts [..., 4] from `ChainReader`'s summaries and `ask_features`."""
        faults, mean = torch.split(summaries, [_FAULTS, _SIZE], -1)
        hidden = self.hidden(torch.cat([mean, _ASK_GAIN * asks], -1))
        return as_verdicts(faults, self.out(gelu(hidden)).float())


class _Layer(nn.Module):
    """Torch's own layer fixes the length of the example that it is exported with."""

    def __init__(self) -> None:
        super().__init__()
        self.attention_norm, self.expansion_norm = nn.LayerNorm(_SIZE), nn.LayerNorm(_SIZE)
        self.attention, self.attended = nn.Linear(_SIZE, 3 * _SIZE), nn.Linear(_SIZE, _SIZE)
        self.expansion, self.contraction = nn.Linear(_SIZE, 3 * _SIZE), nn.Linear(3 * _SIZE, _SIZE)

    def forward(self, states: Tensor, padding: Tensor | None) -> Tensor:
        # Heads are split as BERT splits them, which is what the exporter knows how to fuse.
        queries, keys, values = (
            each.view(len(states), -1, _HEADS, _SIZE // _HEADS).transpose(1, 2)
            for each in self.attention(self.attention_norm(states)).chunk(3, -1)
        )
        scores = queries @ keys.mT * (_SIZE // _HEADS) ** -0.5
        if padding is not None:
            scores = scores.masked_fill(padding[:, None, None], MASKED)
        states = states + self.attended((scores.softmax(-1) @ values).transpose(1, 2).flatten(2))
        update: Tensor = self.contraction(gelu(self.expansion(self.expansion_norm(states))))
        return torch.add(states, update)


def _of_nodes(vectors: Tensor, nodes: Tensor) -> Tensor:
    """Return [T * K, S, 4 * size] from `vectors` [T, N, 4 * size] at `nodes` [T * K, S]."""
    if len(vectors) > 1:
        firsts = torch.arange(len(vectors), device=nodes.device) * vectors.shape[1]
        nodes = nodes + firsts.repeat_interleave(len(nodes) // len(vectors))[:, None]
    return embedding(nodes, vectors.flatten(0, 1))

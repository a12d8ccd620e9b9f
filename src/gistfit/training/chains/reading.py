"""One network's pass over a batch, in the form that the student and the teacher share.

Shapes name these axes: T texts, N nodes, K chains, S steps of a chain, W the encoder's width.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from gistfit.engines.compress.passage import JOINTS, SPACE
from gistfit.engines.compress.verdicts import CHANCE_WEIGHTS, GRADE_WEIGHT, ask_features
from gistfit.training.chains.batches import PADDING, Batch, Lines, Pieces
from gistfit.training.chains.knapsack import NEVER, chain_costs, previous_nodes
from gistfit.training.chains.student import Student


class Reading(NamedTuple):
    words: Tensor  # [T, N, 3, W], from `around_words`.
    scores: Tensor  # As `knapsack` takes them.
    # Verdicts [T, K, 4] on chains [T, K, N], given their styles and limits [T, K].
    rerank: Callable[[Tensor, Tensor, Tensor], Tensor]

    def rerank_lines(self, lines: Lines) -> Tensor:
        return self.rerank(lines.chains, lines.asks.styles, lines.asks.limits)


def read_with_student(student: Student, batch: Batch, pieces: Pieces) -> Reading:
    reader, kinds = student.text_reader, batch.kinds.long()
    vectors, traits = student.pieces(pieces.ids.clamp(min=0)), pieces.details.clamp(min=0)
    words = reader.words(vectors, traits, pieces.anchors, pieces.ids != PADDING)
    word_vectors = reader.word_vectors(words)

    def rerank(chains: Tensor, styles: Tensor, limits: Tensor) -> Tensor:
        steps, is_real = _steps(chains, kinds)
        summaries = student.chain_reader(word_vectors, steps, styles, is_real)
        verdicts: Tensor = student.verdict_head(summaries, asked(batch, chains, styles, limits))
        return verdicts

    return Reading(words, open_links(reader.links(words, batch.marks, kinds), batch), rerank)


def open_links(scores: Tensor, batch: Batch) -> Tensor:
    """Return a `LinkHead`'s scores in the knapsack's order, with `NEVER` for what is no link."""
    leaving = torch.arange(scores.shape[1], device=scores.device)
    arriving, end = leaving[:, None], batch.nodes[:, None, None] - 1
    is_first, is_last = leaving == 0, arriving == end
    is_closed = (arriving <= leaving) | (arriving > end) | (is_first & is_last)
    is_mark = torch.arange(len(JOINTS), device=scores.device) != SPACE
    closed = is_closed[..., None] | ((is_first | is_last)[..., None] & is_mark)
    return scores.permute(0, 3, 2, 1, 4).masked_fill(closed[:, None], NEVER).contiguous()


def asked(batch: Batch, chains: Tensor, styles: Tensor, limits: Tensor) -> Tensor:
    """Return `ask_features` [T, K, features], by one trip to the host for the whole batch."""
    sizes = limits, chain_costs(chains, batch.costs), batch.costs.sum(1, keepdim=True), styles
    on_host = torch.stack([each.expand_as(limits) for each in sizes]).cpu().numpy()
    return torch.from_numpy(ask_features(*on_host)).to(chains.device)


def worth(verdicts: Tensor) -> Tensor:
    """The torch twin of `Verdict.worth`."""
    total = GRADE_WEIGHT * verdicts[..., -1]
    for question, weight in enumerate(CHANCE_WEIGHTS):
        total = total + weight * logsigmoid(verdicts[..., question])
    return total


def _steps(chains: Tensor, kinds: Tensor) -> tuple[Tensor, Tensor]:
    """Return `chain_steps` [T, K, S, 4], and which are real. A missing chain gets one step."""
    counts = (chains > 0).sum(-1, keepdim=True).clamp(min=1)
    nodes = (chains == 0).byte().argsort(dim=-1, stable=True)[..., : int(counts.max())]
    before, joints = previous_nodes(chains).gather(-1, nodes), chains.gather(-1, nodes) - 1
    texts = torch.arange(len(chains), device=chains.device)[:, None, None]
    steps = torch.stack([before, nodes, joints.clamp(min=0), kinds[texts, before, nodes]], -1)
    return steps, torch.arange(nodes.shape[-1], device=chains.device) < counts
